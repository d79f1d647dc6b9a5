package dev.throttlelab.demand;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.timeline.CounterSample;
import java.util.ArrayList;
import java.util.List;

/** A recording's demand for the model: all of it, or evenly spaced pieces of one that is too long to simulate. */
public final class DemandSample {
    private static final long PIECE_NANOS = 20_000_000_000L;
    private static final int MAX_JOBS = 150_000;
    private static final int MAX_PIECES = 400;

    /** Its jobs count their times from its own start. */
    private record Piece(long index, long nanos, List<Job> jobs) {}

    private final List<Piece> pieces = new ArrayList<>();
    private long stride = 1;

    /** Adds the part of a recording between two times. Parts must be added in order. */
    public void add(List<CounterSample> samples, List<TimeSpan> freezes, long from, long to, long tickNanos) {
        for (long at = from; at < to; at += PIECE_NANOS) {
            long start = at;
            long end = Math.min(to, at + PIECE_NANOS);
            if (start / PIECE_NANOS % stride == 0) {
                List<CounterSample> own = samples.stream()
                        .filter(sample -> sample.nanos() >= start && sample.nanos() <= end)
                        .toList();
                List<Job> jobs = JobFinder.find(own, freezes, tickNanos).stream()
                        .map(job -> new Job(Math.max(0, job.atNanos() - start), job.cpuNanos()))
                        .toList();
                pieces.add(new Piece(start / PIECE_NANOS, end - start, jobs));
            }
            while (pieces.size() > MAX_PIECES
                    || (pieces.size() > 1 && Aggregates.sumOf(pieces, piece -> piece.jobs.size()) > MAX_JOBS)) {
                stride *= 2;
                pieces.removeIf(piece -> piece.index % stride != 0);
            }
        }
    }

    public long nanos() {
        return Aggregates.sumOf(pieces, Piece::nanos);
    }

    /** The pieces end to end. */
    public List<Job> jobs() {
        List<Job> all = new ArrayList<>();
        long offset = 0;
        for (Piece piece : pieces) {
            for (Job job : piece.jobs) {
                all.add(new Job(offset + job.atNanos(), job.cpuNanos()));
            }
            offset += piece.nanos;
        }
        return all;
    }
}

package dev.throttlelab.watch;

import dev.throttlelab.model.Demand.Job;
import dev.throttlelab.stats.Aggregates;
import java.util.ArrayList;
import java.util.List;

/** A recording's demand for the model: all of it, or evenly spaced pieces of one that is too long to simulate. */
final class DemandSample {
    private static final long PIECE_NANOS = 20_000_000_000L;
    private static final int MAX_JOBS = 150_000;
    private static final int MAX_PIECES = 400;

    /** Its jobs count their times from its own start. */
    private record Piece(long index, long nanos, List<Job> jobs) {}

    private final List<Piece> pieces = new ArrayList<>();
    private long stride = 1;

    void add(Stretch stretch, long tickNanos) {
        for (long from = stretch.from; from < stretch.to; from += PIECE_NANOS) {
            long start = from;
            long end = Math.min(stretch.to, from + PIECE_NANOS);
            if (start / PIECE_NANOS % stride == 0) {
                List<Job> jobs = JobFinder.find(stretch, start, end, tickNanos).stream()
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

    long nanos() {
        return Aggregates.sumOf(pieces, Piece::nanos);
    }

    /** The pieces end to end. */
    List<Job> jobs() {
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

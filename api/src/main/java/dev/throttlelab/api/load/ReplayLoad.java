package dev.throttlelab.api.load;

import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The requests of a log at their own times, sped up or slowed down to a mean rate.
 *
 * @param partMicros how much of the log to replay, on the log's clock. Past its end the log starts again.
 * @param partCount the requests in that part
 * @param passes how many times the part is replayed. Another rate or a longer window keeps the same requests, so that
 *     every trial of a search meets the same spikes.
 */
public record ReplayLoad(ReplayLog log, long partMicros, long partCount, double meanRate, long passes)
        implements LoadProfile {
    private static final long SECOND_NANOS = 1_000_000_000;

    public static ReplayLoad of(ReplayLog log, long partMicros, double speed) {
        long count = log.countBefore(partMicros);
        return new ReplayLoad(log, partMicros, count, count * 1e6 * speed / partMicros, 1);
    }

    /** How many times as fast as in the log the requests are sent. */
    public double speed() {
        return meanRate * partMicros / 1e6 / partCount;
    }

    /** How many requests of each of the log's groups a pass has. */
    public long[] countsByGroup() {
        ReplayLog.Reader reader = log.reader();
        long logCount = log.header().count();
        long laps = partCount / logCount;
        long rest = partCount % logCount;
        long[] counts = new long[log.header().groups().size()];
        for (long position = 0; position < Math.min(partCount, logCount); position++) {
            counts[reader.group(position)] += position < rest ? laps + 1 : laps;
        }
        return counts;
    }

    /** The pieces that a driver needs. */
    public List<ReplayPiece> pieces() {
        return log.pieces().subList(0, log.piecesBefore(partMicros));
    }

    @Override
    public long durationNanos() {
        return passes * passNanos();
    }

    @Override
    public long count() {
        return passes * partCount;
    }

    /** The rate of the log's busiest second. */
    @Override
    public double peakRate() {
        ReplayLog.Reader reader = log.reader();
        long busiest = 0;
        long first = 0;
        long second = 0;
        for (long position = 0; position < Math.min(partCount, log.header().count()); position++) {
            if (reader.micros(position) / ReplayLog.SECOND != second) {
                second = reader.micros(position) / ReplayLog.SECOND;
                first = position;
            }
            busiest = Math.max(busiest, position - first + 1);
        }
        return Math.max(meanRate, busiest * speed());
    }

    /** The same requests at another speed, so the duration changes with the rate. */
    @Override
    public LoadProfile withMeanRate(double rate) {
        return new ReplayLoad(log, partMicros, partCount, rate, passes);
    }

    /** Whole passes that cover the duration. Callers round up to seconds, which adds no pass to a long part. */
    @Override
    public LoadProfile withDuration(long nanos) {
        long pass = passNanos();
        boolean rounded = nanos % pass < Math.min(SECOND_NANOS, Math.max(1, pass / 10));
        return new ReplayLoad(log, partMicros, partCount, meanRate, Math.max(1, nanos / pass + (rounded ? 0 : 1)));
    }

    @Override
    public LoadProfile warmup(long nanos) {
        return new ReplayWarmup(this, new WarmupRamp(Arrivals.POISSON, meanRate, nanos));
    }

    @Override
    public @Nullable ReplayedRequests requests(long seed) {
        return requestsAt(index -> index, false);
    }

    /** Takes, for each index of a schedule, the index of a request of this load. */
    @Nullable
    ReplayedRequests requestsAt(LongUnaryOperator own, boolean warmup) {
        long logCount = log.header().count();
        return log.header().groups().isEmpty()
                ? null
                : new ReplayedRequests(
                        log, index -> Math.floorMod(own.applyAsLong(index), partCount) % logCount, warmup);
    }

    @Override
    public LongSupplier dueTimes(long seed) {
        return new DueTimes(this, seed);
    }

    private long passNanos() {
        return Math.max(1, Math.round(partCount * 1e9 / meanRate));
    }

    /** The requests of a whole second keep the log's order, at times within it that the seed draws. */
    private static final class DueTimes implements LongSupplier {
        private final ReplayLoad load;
        private final ReplayLog.Header header;
        private final ReplayLog.Reader reader;
        private final long seed;
        private final long passNanos;
        private long index;
        private long leftInSecond;
        private long startMicros;
        private DoubleSupplier offsets = () -> 0;

        DueTimes(ReplayLoad load, long seed) {
            this.load = load;
            this.seed = seed;
            header = load.log.header();
            reader = load.log.reader();
            passNanos = load.passNanos();
        }

        @Override
        public long getAsLong() {
            long inPart = index % load.partCount;
            if (leftInSecond == 0) {
                long position = inPart % header.count();
                startMicros = inPart / header.count() * header.spanMicros() + reader.micros(position);
                leftInSecond = header.wholeSeconds() ? spreadSecond(position, load.partCount - inPart) : 1;
            }
            leftInSecond--;
            double share = (startMicros + offsets.getAsDouble()) / load.partMicros;
            return index++ / load.partCount * passNanos + Math.min(Math.round(share * passNanos), passNanos - 1);
        }

        /** Returns how many requests the second has. */
        private long spreadSecond(long first, long most) {
            long micros = reader.micros(first);
            long count = 1;
            while (count < most && first + count < header.count() && reader.micros(first + count) == micros) {
                count++;
            }
            double width = (double) Math.min(ReplayLog.SECOND, load.partMicros - startMicros);
            offsets = Arrivals.POISSON.times(0, width, count, IndexedRandom.bits(seed, index));
            return count;
        }
    }
}

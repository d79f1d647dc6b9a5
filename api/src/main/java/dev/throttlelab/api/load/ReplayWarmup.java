package dev.throttlelab.api.load;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The warm-up of a replay: the times of another load, with the mix of names that the replayed part of the log has.
 *
 * <p>It must not fill the target's caches with the window's answers. So each URL gains a parameter; and for caches that
 * ignore the query, one request stands for all of its name in a piece of the log.
 */
public record ReplayWarmup(ReplayLoad replay, LoadProfile times) implements LoadProfile {
    /** Requests are drawn in runs of this many, since each draw unpacks a piece of the log. */
    private static final int RUN = 32;

    @Override
    public long durationNanos() {
        return times.durationNanos();
    }

    @Override
    public double meanRate() {
        return times.meanRate();
    }

    @Override
    public double peakRate() {
        return times.peakRate();
    }

    @Override
    public long count() {
        return times.count();
    }

    @Override
    public LoadProfile withMeanRate(double rate) {
        return new ReplayWarmup(replay, times.withMeanRate(rate));
    }

    @Override
    public LoadProfile withDuration(long nanos) {
        return new ReplayWarmup(replay, times.withDuration(nanos));
    }

    @Override
    public LoadProfile warmup(long nanos) {
        return new ReplayWarmup(replay, times.warmup(nanos));
    }

    @Override
    public LoadProfile withoutRamp() {
        return new ReplayWarmup(replay, times.withoutRamp());
    }

    @Override
    public LongSupplier dueTimes(long seed) {
        return times.dueTimes(seed);
    }

    @Override
    public @Nullable ReplayedRequests requests(long seed) {
        return replay.requestsAt(index -> IndexedRandom.bits(seed, index / RUN) + index % RUN, true);
    }
}

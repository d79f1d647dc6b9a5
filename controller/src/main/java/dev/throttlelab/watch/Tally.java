package dev.throttlelab.watch;

import dev.throttlelab.demand.Harm;
import dev.throttlelab.timeline.CounterSample;
import java.time.Duration;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a watch counted of one target over some time. Tallies add up.
 *
 * @param surveyed the rise of the kernel's counters, over all the time in which they could be read
 * @param peakCpus the use in its busiest second
 * @param sampled the part of {@code surveyed} that fine samples cover. It can be up to a second ahead
 * @param freezes those that the fine samples show
 */
public record Tally(CounterSample surveyed, double peakCpus, Waits waits, CounterSample sampled, Freezes freezes) {
    public static final Tally NONE = new Tally(CounterSample.START, 0, Waits.NONE, CounterSample.START, Freezes.NONE);

    /**
     * How long its threads waited for a CPU, and how long the same threads ran meanwhile. Both are sums over threads, and
     * both are 0 where threads cannot be read. A kernel may count a throttled thread as waiting.
     */
    public record Waits(long waitNanos, long ranNanos) {
        public static final Waits NONE = new Waits(0, 0);

        Waits plus(Waits other) {
            return new Waits(waitNanos + other.waitNanos, ranNanos + other.ranNanos);
        }
    }

    /**
     * Times in which nothing ran.
     *
     * @param longCount with {@code longNanos}, those longer than {@code --max-delay}
     * @param runningNanos how long anything ran, in the same samples
     */
    public record Freezes(
            long count, long nanos, long longCount, long longNanos, long longestNanos, long runningNanos) {
        public static final Freezes NONE = new Freezes(0, 0, 0, 0, 0, 0);

        Freezes plus(Freezes other) {
            return new Freezes(
                    count + other.count,
                    nanos + other.nanos,
                    longCount + other.longCount,
                    longNanos + other.longNanos,
                    Math.max(longestNanos, other.longestNanos),
                    runningNanos + other.runningNanos);
        }
    }

    public Tally plus(Tally other) {
        return new Tally(
                surveyed.plus(other.surveyed),
                Math.max(peakCpus, other.peakCpus),
                waits.plus(other.waits),
                sampled.plus(other.sampled),
                freezes.plus(other.freezes));
    }

    /** By its own quota or by a parent's. */
    public boolean wasThrottled() {
        return surveyed.throttledNanos() > 0 || surveyed.throttledPeriods() > 0 || sampled.throttledNanos() > 0;
    }

    /**
     * The frozen time of the whole tally. Throttled time that no fine sample covers is taken to have frozen it as the rest
     * did. Null if fine samples cover none of it. This is an estimate, so it can fall as the tally grows.
     */
    public @Nullable Long frozenNanos() {
        return isUnsampled() ? null : Math.min(surveyed.nanos(), Math.round(freezes.nanos * throttledScale()));
    }

    /** Of the time in which it had work, the part in long freezes, estimated as {@link #frozenNanos} is. */
    public @Nullable Double stalledShare() {
        if (isUnsampled()) {
            return null;
        }
        double running = freezes.runningNanos * scale(surveyed.usageNanos(), sampled.usageNanos());
        return freezes.longNanos * throttledScale() / Math.max(1, freezes.nanos * throttledScale() + running);
    }

    /** What its verdict follows from. */
    public Harm harm(WatchConditions conditions, Duration maxDelay) {
        FreezeTotals bounds = new FreezeTotals(conditions, maxDelay.toNanos());
        long highNanos = Math.max(bounds.highNanos(surveyed), freezes.nanos);
        return new Harm(
                surveyed.nanos() / 1e6,
                surveyed.usageNanos() / 1e6,
                ObjectUtils.min(
                        conditions.limits().quotaCpus(), conditions.limits().parentCpus()),
                surveyed.periods(),
                surveyed.throttledPeriods(),
                surveyed.throttledNanos() / 1e6,
                Math.min(bounds.lowNanos(surveyed), highNanos) / 1e6,
                highNanos / 1e6,
                stalledShare(),
                waits.ranNanos == 0 ? null : waits.waitNanos / 1e6,
                maxDelay.toNanos() / 1e6);
    }

    public boolean isFrozenByParent(WatchConditions conditions) {
        return isFrozenByParent(conditions, sampled.throttledPeriods(), freezes.count);
    }

    /** A parent with the target's own quota, as a pod has, only repeats it. A larger one is shared with other groups. */
    static boolean isFrozenByParent(WatchConditions conditions, long throttledPeriods, long freezes) {
        Double quota = conditions.limits().quotaCpus();
        Double parent = conditions.limits().parentCpus();
        return quota == null
                || (parent != null && parent < quota)
                || (parent != null && parent > quota && 2 * throttledPeriods < freezes);
    }

    private boolean isUnsampled() {
        return surveyed.nanos() == 0 || (surveyed.throttledNanos() > 0 && sampled.throttledNanos() == 0);
    }

    private double throttledScale() {
        return scale(surveyed.throttledNanos(), sampled.throttledNanos());
    }

    private static double scale(long all, long part) {
        return Math.max(1, (double) all / Math.max(1, part));
    }
}

package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.Samples;

/** A cgroup's counters at one moment. Times are nanoseconds. */
public record CounterSample(long nanos, long usageNanos, long periods, long throttledPeriods, long throttledNanos) {
    public static final CounterSample START = new CounterSample(0, 0, 0, 0, 0);

    static CounterSample of(long[] row) {
        return new CounterSample(
                1000 * row[Samples.TIME],
                1000 * row[Samples.USAGE],
                row[Samples.PERIODS],
                row[Samples.THROTTLED_PERIODS],
                1000 * row[Samples.THROTTLED]);
    }

    public CounterSample minus(CounterSample earlier) {
        return new CounterSample(
                nanos - earlier.nanos,
                usageNanos - earlier.usageNanos,
                periods - earlier.periods,
                throttledPeriods - earlier.throttledPeriods,
                throttledNanos - earlier.throttledNanos);
    }

    public CounterSample plus(CounterSample step) {
        return new CounterSample(
                nanos + step.nanos,
                usageNanos + step.usageNanos,
                periods + step.periods,
                throttledPeriods + step.throttledPeriods,
                throttledNanos + step.throttledNanos);
    }

    /** For a difference: whether a counter fell. */
    public boolean fell() {
        return usageNanos < 0 || periods < 0 || throttledPeriods < 0 || throttledNanos < 0;
    }

    /** The moment at a time before the next sample, as if the counters rose evenly. */
    public CounterSample towards(CounterSample next, long atNanos) {
        CounterSample step = next.minus(this);
        double part = (double) (atNanos - nanos) / step.nanos;
        return plus(new CounterSample(
                atNanos - nanos,
                (long) (part * step.usageNanos),
                (long) (part * step.periods),
                (long) (part * step.throttledPeriods),
                (long) (part * step.throttledNanos)));
    }
}

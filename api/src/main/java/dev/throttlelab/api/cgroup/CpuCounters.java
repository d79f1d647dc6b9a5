package dev.throttlelab.api.cgroup;

import org.jspecify.annotations.Nullable;

/** A cgroup's CPU counters in one unit for both versions. What the kernel does not give is null. */
public record CpuCounters(
        long usageNanos,
        @Nullable Long userNanos,
        @Nullable Long systemNanos,
        @Nullable Long periods,
        @Nullable Long throttledPeriods,
        @Nullable Long throttledNanos,
        @Nullable Long bursts,
        @Nullable Long burstNanos,
        @Nullable Long pressureSomeNanos,
        @Nullable Long pressureFullNanos) {

    /** What was added since an earlier reading. */
    public CpuCounters since(CpuCounters before) {
        return new CpuCounters(
                usageNanos - before.usageNanos,
                less(userNanos, before.userNanos),
                less(systemNanos, before.systemNanos),
                less(periods, before.periods),
                less(throttledPeriods, before.throttledPeriods),
                less(throttledNanos, before.throttledNanos),
                less(bursts, before.bursts),
                less(burstNanos, before.burstNanos),
                less(pressureSomeNanos, before.pressureSomeNanos),
                less(pressureFullNanos, before.pressureFullNanos));
    }

    private static @Nullable Long less(@Nullable Long after, @Nullable Long before) {
        return after == null || before == null ? null : after - before;
    }
}

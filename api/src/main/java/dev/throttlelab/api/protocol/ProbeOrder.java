package dev.throttlelab.api.protocol;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.load.Slices;
import org.jspecify.annotations.Nullable;

/**
 * Tells the sampler to sample a cgroup. It replaces any earlier order for that cgroup.
 *
 * @param startNanos when to begin, on the probe's own clock. Every time in its reports counts from then
 * @param window for a trial, which also reads all counters for each slice, the threads' waits, and steal time
 * @param scans whether each report lists the group's threads and its throttled children
 */
public record ProbeOrder(
        CgroupLocator cgroup,
        long startNanos,
        Interval interval,
        @Nullable Window window,
        boolean scans) {
    /** The time between samples: the shortest in this range at which sampling the group takes {@code coreShare}. */
    public record Interval(long finestNanos, long coarsestNanos, double coreShare) {}

    /** A window without a length lasts until the last report is fetched. */
    public record Window(@Nullable Long nanos, Slices slices) {}

    public static ProbeOrder trial(CgroupLocator cgroup, long startNanos, @Nullable Long windowNanos, Slices slices) {
        return new ProbeOrder(
                cgroup, startNanos, new Interval(2_000_000, 5_000_000, 0.02), new Window(windowNanos, slices), false);
    }

    public static ProbeOrder watch(CgroupLocator cgroup, long startNanos, boolean scans) {
        return new ProbeOrder(cgroup, startNanos, new Interval(2_000_000, 20_000_000, 0.008), null, scans);
    }
}

package dev.throttlelab.api.protocol;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a probe measured.
 *
 * @param limits as read when the window closed
 * @param seconds one for each of the order's slices
 * @param freezes when the quota throttled at least one thread, in order, through the drain as well as the window; null
 *     when no quota applies. A request's frozen time is its overlap with these
 * @param fullFreezes the parts of those in which nothing ran. The target's frozen time is their sum
 * @param stolen when the hypervisor kept one of the target's CPUs for 20 ms or more, through the drain as well as the window
 * @param lateNanos how far the readings that open and close the window missed their times
 * @param tickNanos the length of the kernel's tick; null where native calls are unavailable
 */
public record ProbeReport(
        CgroupLimits limits,
        long windowNanos,
        Counters window,
        long drainUsageNanos,
        List<Counters> seconds,
        @Nullable List<TimeSpan> freezes,
        @Nullable List<TimeSpan> fullFreezes,
        Activity activity,
        List<ThreadUse> threads,
        @Nullable Long peakMemoryBytes,
        @Nullable Double stealShare,
        List<TimeSpan> stolen,
        long samplerCpuNanos,
        long lateNanos,
        @Nullable Long tickNanos) {
    /** The threads of one name, over the window. */
    public record ThreadUse(
            String name,
            int threads,
            long cpuNanos,
            @Nullable Long waitNanos,
            long voluntary,
            long involuntary) {}
}

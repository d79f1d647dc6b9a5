package dev.throttlelab.api.protocol;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.load.Slices;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the sampler has read of a cgroup. Trials store these reports as their evidence, so their fields are part of the
 * stored format.
 *
 * @param limits as they are now
 * @param fault why the cgroup can no longer be read; null while it can
 * @param threads since sampling began; for a trial, only in its last report
 * @param children those that were throttled since sampling began
 * @param processCpuNanos of the agent's whole process so far
 * @param window only in a trial's last report
 */
public record ProbeReport(
        Source source,
        Samples samples,
        CgroupLimits limits,
        @Nullable String fault,
        List<ThreadUse> threads,
        List<Child> children,
        long processCpuNanos,
        @Nullable Window window) {
    /** Asks for the samples from a position on, so that a lost reply loses nothing. The {@code last} call ends the sampling. */
    public record Request(CgroupLocator cgroup, long from, boolean last) {}

    /**
     * What it takes to interpret the samples.
     *
     * @param startMicros the time of day that they count from, since 1970
     * @param cpus how many the group can run on
     * @param kernel as in {@code uname -r}
     * @param tickNanos the length of the kernel's tick; null where native calls are unavailable
     * @param limited whether any quota applies to the group
     */
    public record Source(
            long startMicros,
            int cpus,
            String kernel,
            @Nullable Long tickNanos,
            boolean limited) {}

    /**
     * The readings of a trial's window.
     *
     * @param marks the counters as it opened, and at the end of each slice
     * @param drained the counters when sampling ended
     * @param stolen when the hypervisor kept one of the group's CPUs for 20 ms or more, through the drain as well
     * @param lateNanos how far the readings that open and close it missed their times
     */
    public record Window(
            long nanos,
            Slices slices,
            List<Counters> marks,
            Counters drained,
            @Nullable Long peakMemoryBytes,
            @Nullable Double stealShare,
            List<TimeSpan> stolen,
            long samplerCpuNanos,
            long lateNanos) {}

    /** The threads of one name. */
    public record ThreadUse(
            String name,
            int threads,
            long cpuNanos,
            @Nullable Long waitNanos,
            long voluntary,
            long involuntary) {}

    /** A group with a quota beneath the sampled one, by its path from there. */
    public record Child(String path, double cpus, long periods, long throttledPeriods) {}
}

package dev.throttlelab.api.cgroup;

import org.jspecify.annotations.Nullable;

/**
 * Limits as read from a cgroup; null is no limit, or no such file.
 *
 * @param cpuset the CPUs that its tasks may run on
 * @param parentCpus the tightest quota on a visible ancestor, in CPUs
 */
public record CgroupLimits(
        int version,
        @Nullable Long quotaMicros,
        @Nullable Long periodMicros,
        @Nullable Long burstMicros,
        @Nullable CpuSet cpuset,
        @Nullable Long memoryBytes,
        @Nullable Double parentCpus) {}

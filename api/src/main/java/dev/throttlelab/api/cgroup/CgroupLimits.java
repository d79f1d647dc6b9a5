package dev.throttlelab.api.cgroup;

import org.jspecify.annotations.Nullable;

/**
 * Limits as read from a cgroup; null means no limit, or no such file. Trials store this record, so its fields are
 * part of the stored format.
 *
 * @param cpuset the CPUs that its tasks may run on
 * @param parentCpus the tightest quota on a visible ancestor, in CPUs
 * @param weight {@code cpu.shares} on v1, {@code cpu.weight} on v2
 */
public record CgroupLimits(
        int cgroupVersion,
        @Nullable Long quotaMicros,
        @Nullable Long periodMicros,
        @Nullable Long burstMicros,
        @Nullable CpuSet cpuset,
        @Nullable Long memoryBytes,
        @Nullable Double parentCpus,
        @Nullable Long weight) {
    /** A quota alone, as the model or a recording from elsewhere has it. */
    public static CgroupLimits ofQuota(@Nullable Long quotaMicros, long periodMicros, @Nullable CpuSet cpuset) {
        return new CgroupLimits(2, quotaMicros, periodMicros, null, cpuset, null, null, null);
    }

    /** The quota in CPUs; null when there is none. */
    public @Nullable Double quotaCpus() {
        return quotaMicros == null || periodMicros == null ? null : (double) quotaMicros / periodMicros;
    }
}

package dev.throttlelab.plan;

import dev.throttlelab.api.cgroup.CpuSet;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What each copy of the target may use; null is no limit.
 *
 * @param request the Kubernetes CPU request
 */
public record Limits(
        @Nullable CpuLimit cpus,
        @Nullable CpuSet cpuset,
        Duration period,
        @Nullable Duration burst,
        @Nullable Long memoryBytes,
        @Nullable CpuLimit request) {
    public static final Duration DEFAULT_PERIOD = Duration.ofMillis(100);
    /** The least quota that the kernel takes. */
    public static final long MIN_QUOTA_MICROS = 1000;

    public static final Limits NONE = new Limits(null, null, DEFAULT_PERIOD, null, null, null);

    public long periodMicros() {
        return period.toNanos() / 1000;
    }

    /** The CPU time allowed in each period. */
    public @Nullable Long quotaMicros() {
        return cpus == null ? null : cpus.millicores() * periodMicros() / 1000;
    }
}

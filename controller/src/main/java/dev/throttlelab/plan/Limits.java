package dev.throttlelab.plan;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.CpuWeight;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What each copy of the target may use; null is no limit.
 *
 * @param request the CPU request, which sets the cgroup's weight
 * @param startupCpus the quota until the target is ready; null for {@code cpus}
 */
public record Limits(
        @Nullable CpuLimit cpus,
        @Nullable CpuSet cpuset,
        Duration period,
        @Nullable Duration burst,
        @Nullable Long memoryBytes,
        @Nullable CpuLimit request,
        @Nullable CpuLimit startupCpus) {
    public static final Duration DEFAULT_PERIOD = Duration.ofMillis(100);
    /** The least quota that the kernel takes. */
    public static final long MIN_QUOTA_MICROS = 1000;

    public static final Limits NONE = new Limits(null, null, DEFAULT_PERIOD, null, null, null, null);

    /** A quota and nothing else. */
    public static Limits ofQuota(@Nullable CpuLimit cpus, Duration period, @Nullable Duration burst) {
        return new Limits(cpus, null, period, burst, null, null, null);
    }

    public Limits withCpus(CpuLimit other) {
        return new Limits(other, cpuset, period, burst, memoryBytes, request, startupCpus);
    }

    public Limits withoutQuota() {
        return new Limits(null, cpuset, period, burst, memoryBytes, request, startupCpus);
    }

    public Limits withRequest(CpuLimit other) {
        return new Limits(cpus, cpuset, period, burst, memoryBytes, other, startupCpus);
    }

    /** The limits until the target is ready. */
    public Limits atStartup() {
        return startupCpus == null ? this : new Limits(startupCpus, cpuset, period, burst, memoryBytes, request, null);
    }

    /** The weight in the units of cgroup v1 and Docker. Without a request it is their default. */
    public long shares() {
        return request == null ? CpuWeight.DEFAULT_SHARES : CpuWeight.shares(request.millicores());
    }

    public long periodMicros() {
        return period.toNanos() / 1000;
    }

    /** The CPU time allowed in each period. */
    public @Nullable Long quotaMicros() {
        return cpus == null ? null : cpus.millicores() * periodMicros() / 1000;
    }
}

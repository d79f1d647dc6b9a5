package dev.throttlelab.api.cgroup;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent runs.
 *
 * @param cores the CPUs that it may use, by physical core
 * @param clock identifies its monotonic clock: agents with the same value read the same time
 */
public record Machine(
        String kernel,
        @Nullable Integer cgroupVersion,
        String cpuModel,
        List<CpuSet> cores,
        String jvm,
        int javaRelease,
        String clock) {
    public CpuSet cpus() {
        return CpuSet.of(cores.stream().flatMap(core -> core.cpus().stream()).toList());
    }
}

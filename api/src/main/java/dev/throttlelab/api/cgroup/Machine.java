package dev.throttlelab.api.cgroup;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent runs.
 *
 * @param cores the CPUs that it may use, by physical core
 * @param efficiencyCpus those of them that are slower than the others; null if all are alike
 * @param clock identifies its monotonic clock: agents with the same value read the same time
 */
public record Machine(
        String kernel,
        @Nullable Integer cgroupVersion,
        String cpuModel,
        List<CpuSet> cores,
        @Nullable CpuSet efficiencyCpus,
        String jvm,
        int javaRelease,
        String clock) {
    /** Its fastest kind of core. */
    public List<CpuSet> performanceCores() {
        return cores.stream()
                .filter(core -> efficiencyCpus == null || !efficiencyCpus.containsAll(core))
                .toList();
    }

    public CpuSet cpus() {
        return CpuSet.union(cores);
    }
}

package dev.throttlelab.runtime;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.Limits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one trial runs.
 *
 * @param id from 0; trials that run at once have different ids, and a slot's agents serve one trial after another
 * @param targetCpus for each replica; empty to leave the targets where their limits put them
 * @param driverCpus null for any
 */
public record Slot(
        int id, List<CpuSet> targetCpus, @Nullable CpuSet driverCpus) {
    public static final Slot ANYWHERE = new Slot(0, List.of(), null);

    /** The CPUs that a replica is confined to: those that its cell names, or else this slot's. */
    public @Nullable CpuSet cpusOf(Limits limits, int replica) {
        return limits.cpuset() != null || targetCpus.isEmpty() ? limits.cpuset() : targetCpus.get(replica);
    }
}

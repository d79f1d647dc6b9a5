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
 * @param paired whether it holds one side of a gate's pair, which belongs on the same machine as the other
 */
public record Slot(
        int id, List<CpuSet> targetCpus, @Nullable CpuSet driverCpus, boolean paired) {
    public static final Slot ANYWHERE = new Slot(0, List.of(), null);

    public Slot(int id, List<CpuSet> targetCpus, @Nullable CpuSet driverCpus) {
        this(id, targetCpus, driverCpus, false);
    }

    /** The same CPUs for one side of a pair, so that both meet the same speed. Each side has drivers and a network of its own. */
    public Slot forSide(int side) {
        return new Slot(side, targetCpus, driverCpus, true);
    }

    /** On a cluster, slots with the same place share their nodes. A pair runs by itself. */
    public int place() {
        return paired ? 0 : id;
    }

    /** The CPUs that a replica is confined to: those that its cell names, or else this slot's. */
    public @Nullable CpuSet cpusOf(Limits limits, int replica) {
        return limits.cpuset() != null || targetCpus.isEmpty() ? limits.cpuset() : targetCpus.get(replica);
    }
}

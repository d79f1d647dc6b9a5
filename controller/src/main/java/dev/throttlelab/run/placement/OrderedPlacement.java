package dev.throttlelab.run.placement;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.runtime.Slot;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Starts trials in order. A cluster's scheduler finds their nodes; on one machine a trial has all of it, and its driver
 * keeps off any CPUs that its cell names.
 */
record OrderedPlacement(int parallelism, CpuSet cpus) implements Placement {
    @Override
    public Optional<Choice> choose(List<Cell> waiting, Collection<Slot> running, int slotId) {
        CpuSet named = waiting.get(0).limits().cpuset();
        CpuSet driverCpus = named == null || named.containsAll(cpus) ? null : cpus.minus(named);
        return Optional.of(new Choice(0, new Slot(slotId, List.of(), driverCpus)));
    }
}

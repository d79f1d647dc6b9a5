package dev.throttlelab.run.placement;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.runtime.Slot;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** A trial has the machine to itself. Its driver keeps off any CPUs that its cell names. */
public record SerialPlacement(CpuSet cpus) implements Placement {
    @Override
    public int parallelism() {
        return 1;
    }

    @Override
    public Optional<Choice> choose(List<Cell> waiting, Collection<Slot> running, int slotId) {
        CpuSet named = waiting.get(0).limits().cpuset();
        return Optional.of(new Choice(
                0,
                named == null || named.containsAll(cpus)
                        ? Slot.ANYWHERE
                        : new Slot(slotId, List.of(), cpus.minus(named))));
    }
}

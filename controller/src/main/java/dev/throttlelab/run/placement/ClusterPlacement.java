package dev.throttlelab.run.placement;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.runtime.Slot;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Starts trials in order, and leaves their nodes to the cluster's scheduler. */
record ClusterPlacement(int parallelism) implements Placement {
    @Override
    public Optional<Choice> choose(List<Cell> waiting, Collection<Slot> running, int slotId) {
        return Optional.of(new Choice(0, new Slot(slotId, List.of(), null)));
    }
}

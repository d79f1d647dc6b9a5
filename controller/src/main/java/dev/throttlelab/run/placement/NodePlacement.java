package dev.throttlelab.run.placement;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.runtime.Slot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Gives each replica a node that no other target has.
 *
 * @param nodes empty to leave the choice to the cluster
 */
record NodePlacement(List<String> nodes, int parallelism) implements Placement {
    /** How far behind the head of the queue a smaller trial may be taken from. */
    private static final int LOOKAHEAD = 16;

    @Override
    public Optional<Choice> choose(List<Cell> waiting, Collection<Slot> running, int slotId) {
        if (nodes.isEmpty()) {
            return Optional.of(new Choice(0, new Slot(slotId, List.of(), null, List.of())));
        }
        List<String> free = new ArrayList<>(nodes);
        running.forEach(slot -> free.removeAll(slot.nodes()));
        return IntStream.range(0, Math.min(LOOKAHEAD, waiting.size()))
                .filter(index -> waiting.get(index).replicas() <= free.size())
                .mapToObj(index -> new Choice(
                        index,
                        new Slot(
                                slotId,
                                List.of(),
                                null,
                                List.copyOf(free.subList(0, waiting.get(index).replicas())))))
                .findFirst();
    }
}

package dev.throttlelab.run.placement;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.runtime.Slot;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Decides which waiting trial starts next, and where, from the slots in use alone. */
public interface Placement {
    /** The place in the queue of the trial to start, and its slot. */
    record Choice(int index, Slot slot) {}

    /** How many trials can run at once, at most. */
    int parallelism();

    /** The slot numbered {@code slotId} is free. With nothing running, there is always a choice. */
    Optional<Choice> choose(List<Cell> waiting, Collection<Slot> running, int slotId);
}

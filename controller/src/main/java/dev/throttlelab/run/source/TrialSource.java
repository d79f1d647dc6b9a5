package dev.throttlelab.run.source;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.run.trial.LiveStarts;
import dev.throttlelab.store.result.Trial;
import java.util.List;

/** Decides which trials a run needs, and which windows each has. Only {@link #measure} is called on a trial's own thread. */
public interface TrialSource {
    /** The trials that can start now, in the order to start them. */
    List<PendingTrial> first();

    /** Gives the windows to store. */
    default List<MeasuredWindow> measure(PendingTrial pending, LiveStarts starts) {
        return List.of(MeasuredWindow.next(pending, starts));
    }

    /** The trials that can start now that these results of one are stored, any retry included. */
    List<PendingTrial> after(PendingTrial done, List<Trial> results);

    /** Whether the trial's target stays up when it ends, in case the next {@link #canFollow} it. */
    default boolean keepsStart(PendingTrial pending) {
        return false;
    }

    /** Whether a trial may be measured on a kept target, given the cell that this started with and its last result. */
    default boolean canFollow(PendingTrial next, Cell started, Trial last) {
        return false;
    }
}

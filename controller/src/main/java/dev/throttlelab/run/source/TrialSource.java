package dev.throttlelab.run.source;

import dev.throttlelab.store.result.Trial;
import java.util.List;

/** Decides which trials a run needs. Not thread-safe. */
public interface TrialSource {
    /** The trials that can start now, in the order to start them. */
    List<PendingTrial> first();

    /** Whether each window needs a start of its own, under its own limits. */
    default boolean timesStarts() {
        return false;
    }

    /** Called after every attempt; returns the trials that can start as a result. The caller handles retries. */
    List<PendingTrial> after(Trial trial);
}

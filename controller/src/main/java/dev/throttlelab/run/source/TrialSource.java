package dev.throttlelab.run.source;

import dev.throttlelab.store.result.Trial;
import java.util.List;

/** Says which trials a run needs. For one thread. */
public interface TrialSource {
    /** The trials that can start now, in the order to start them. */
    List<PendingTrial> first();

    /** Hears of every attempt, and gives the trials that it opens the way for. Retries are not its concern. */
    List<PendingTrial> after(Trial trial);
}

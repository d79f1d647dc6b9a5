package dev.throttlelab.run;

import dev.throttlelab.result.Trial;
import java.util.List;

/** Says which trials a run needs. For one thread. */
interface Source {
    /** The trials that can start now, in the order to start them. */
    List<Job> first();

    /** Hears of every attempt, and gives the trials that it opens the way for. Retries are not its concern. */
    List<Job> after(Trial trial);
}

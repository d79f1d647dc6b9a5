package dev.throttlelab.store.result;

import dev.throttlelab.diagnostic.Worded;

/** What a watch makes of one target, in the order in which targets are ranked. */
public enum WatchVerdict implements Worded {
    /** A quota, its own or a parent's, delays its work enough to reach p99. */
    HARMFUL,
    /** It waits for a CPU, which a higher limit would not mend. */
    CONTENDED,
    /** It could not be read, or the samples are too far apart to tell. */
    UNKNOWN,
    HARMLESS,
    NOT_THROTTLED
}

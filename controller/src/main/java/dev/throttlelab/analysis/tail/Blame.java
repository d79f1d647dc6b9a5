package dev.throttlelab.analysis.tail;

import dev.throttlelab.diagnostic.Worded;

/** The part that one service's quota has in a stack's tail. */
public enum Blame implements Worded {
    /** Its quota causes the tail. */
    CAUSE,
    /** Its quota and another's cause the tail together. */
    SHARED,
    /** It may delay requests, but lifting its limit would change p99 little. */
    MINOR,
    /** It was frozen, and requests went on regardless. */
    CLEARED,
    /** It was frozen while slow requests were open, and nothing shows whether they waited for it. */
    UNDECIDED,
    NOT_FROZEN
}

package dev.throttlelab.search;

/** Why a search has no further trial. */
enum StopReason {
    /** The last trial's interval met every goal. */
    CONFIRMED,
    /** Even the loosest value missed the goals, or its interval did. */
    OUT_OF_RANGE,
    /** A trial that the search cannot do without stayed invalid or failed. */
    UNMEASURABLE,
    /** The next trial would overrun the budget. */
    OUT_OF_BUDGET,
    /** The run was stopped. */
    STOPPED
}

package dev.throttlelab.search;

/** Why a search has no further trial. */
enum StopReason {
    /** The interval over a value's fresh starts met every goal. */
    CONFIRMED,
    /** No looser value is left that could help: the range has ended, or the quota is not the cause. */
    EXHAUSTED,
    /** A trial that the search cannot do without stayed invalid or failed. */
    UNMEASURABLE,
    /** The next trial would overrun the budget. */
    OUT_OF_BUDGET,
    /** The run was stopped. */
    STOPPED
}

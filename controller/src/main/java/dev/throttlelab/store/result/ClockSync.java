package dev.throttlelab.store.result;

/** An agent's monotonic clock less the first driver's, and how far off that may be. Both are 0 on one kernel. */
public record ClockSync(long offsetNanos, long uncertaintyNanos) {}

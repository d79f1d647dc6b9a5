package dev.throttlelab.store.result;

/** An agent's monotonic clock minus the first driver's, with its uncertainty. Both are 0 on one kernel. */
public record ClockSync(long offsetNanos, long uncertaintyNanos) {}

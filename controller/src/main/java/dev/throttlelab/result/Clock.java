package dev.throttlelab.result;

/** An agent's monotonic clock less the first driver's, and how far off that may be. Both are 0 on one kernel. */
public record Clock(long offsetNanos, long uncertaintyNanos) {}

package dev.throttlelab.api.protocol;

/** Another agent's monotonic clock less this one's, and how far off that may be. */
public record ClockOffset(long offsetNanos, long uncertaintyNanos) {}

package dev.throttlelab.api.protocol;

/** Another agent's monotonic clock minus this one's, with the uncertainty of that measurement. */
public record ClockOffset(long offsetNanos, long uncertaintyNanos) {}

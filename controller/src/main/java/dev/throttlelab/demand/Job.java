package dev.throttlelab.demand;

/** CPU time that one thread starts to use at a given time, whatever the requests do. */
public record Job(long atNanos, long cpuNanos) {}

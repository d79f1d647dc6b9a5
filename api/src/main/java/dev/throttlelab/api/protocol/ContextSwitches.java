package dev.throttlelab.api.protocol;

/** Context switches of a process since it started, including those of threads that have exited. */
public record ContextSwitches(long voluntary, long involuntary) {}

package dev.throttlelab.api.protocol;

/** Context switches of a whole process since it began, ended threads included. */
public record ContextSwitches(long voluntary, long involuntary) {}

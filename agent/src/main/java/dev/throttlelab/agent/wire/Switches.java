package dev.throttlelab.agent.wire;

/** Context switches of a whole process since it began, ended threads included. */
public record Switches(long voluntary, long involuntary) {}

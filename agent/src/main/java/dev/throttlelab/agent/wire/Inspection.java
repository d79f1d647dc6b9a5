package dev.throttlelab.agent.wire;

/** A cgroup at one moment, with its counters since it was made. */
public record Inspection(CgroupLimits limits, CpuCounters counters, long oomKills) {}

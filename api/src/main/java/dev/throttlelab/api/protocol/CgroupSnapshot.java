package dev.throttlelab.api.protocol;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counters;

/** A cgroup at one moment, with its counters since it was created. */
public record CgroupSnapshot(CgroupLimits limits, Counters counters, long oomKills) {}

package dev.throttlelab.api.protocol;

import dev.throttlelab.api.cgroup.CpuSet;

/** Confines an agent to some CPUs. With {@code toItself}, nothing else of the trial runs on them. */
public record PinOrder(CpuSet cpus, boolean toItself) {}

package dev.throttlelab.plan;

import org.jspecify.annotations.Nullable;

/**
 * Other tenants of the node: a group beside each replica that is always busy, outside the target's limits.
 *
 * @param threads null for one on each CPU that the group may use
 * @param keepsOff whether the target's cpuset is exclusive, so that the group runs on the other CPUs
 */
public record Contention(@Nullable Integer threads, CpuLimit request, boolean keepsOff) {}

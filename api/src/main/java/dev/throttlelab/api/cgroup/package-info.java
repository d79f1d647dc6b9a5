/**
 * Reads a cgroup's limits and counters, on v1 and v2, and describes the machine from {@code /proc}. Nothing here
 * writes to a cgroup or runs inside one.
 */
@NullMarked
package dev.throttlelab.api.cgroup;

import org.jspecify.annotations.NullMarked;

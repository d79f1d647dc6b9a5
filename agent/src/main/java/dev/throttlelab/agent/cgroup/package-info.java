/**
 * Reads a target's counters from cgroup v1 and v2 files and from {@code /proc}, and rebuilds the windows in which its
 * quota froze it. Nothing here writes to a cgroup or runs inside one.
 */
@NullMarked
package dev.throttlelab.agent.cgroup;

import org.jspecify.annotations.NullMarked;

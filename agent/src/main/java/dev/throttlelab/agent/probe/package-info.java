/**
 * Samples a target's cgroup and threads from outside its quota. From the samples it reconstructs the intervals in
 * which the quota froze the target.
 */
@NullMarked
package dev.throttlelab.agent.probe;

import org.jspecify.annotations.NullMarked;

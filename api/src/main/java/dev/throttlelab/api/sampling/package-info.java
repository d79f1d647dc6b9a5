/** What fine samples of a cgroup's counters show: when it was frozen, and when it ran. Probes and {@code watch} share it. */
@NullMarked
package dev.throttlelab.api.sampling;

import org.jspecify.annotations.NullMarked;

package dev.throttlelab.api.protocol;

import dev.throttlelab.api.cgroup.CgroupLocator;
import org.jspecify.annotations.Nullable;

/**
 * Tells a probe when to sample.
 *
 * @param startNanos the window's opening, on the probe's own clock
 * @param windowNanos null for a window that lasts until the report is fetched
 */
public record ProbeOrder(
        CgroupLocator cgroup, long startNanos, @Nullable Long windowNanos) {}

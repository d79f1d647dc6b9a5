package dev.throttlelab.api.protocol;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.load.Slices;
import org.jspecify.annotations.Nullable;

/**
 * Tells a probe when to sample.
 *
 * @param startNanos the window's opening, on the probe's own clock
 * @param windowNanos null for a window that lasts until the report is fetched
 */
public record ProbeOrder(
        CgroupLocator cgroup, long startNanos, @Nullable Long windowNanos, Slices slices) {
    /** An order to read the counters each second. */
    public static ProbeOrder bySecond(CgroupLocator cgroup, long startNanos, @Nullable Long windowNanos) {
        return new ProbeOrder(cgroup, startNanos, windowNanos, Slices.SECONDS);
    }
}

package dev.throttlelab.api.protocol;

/**
 * A time in which a driver or a machine stood still, in nanoseconds from the opening of the window.
 *
 * @param clearedNanos when the requests that piled up meanwhile had been worked off
 */
public record Stall(long startNanos, long endNanos, long clearedNanos) {
    /** A driver's shorter delays show only in its lag. */
    public static final long MIN_NANOS = 2_000_000;

    public long nanos() {
        return endNanos - startNanos;
    }

    /** What it cost a request that fell due then: its whole length at its start, and evenly less until it had cleared. */
    public long delayAt(long dueNanos) {
        return dueNanos < startNanos || dueNanos >= clearedNanos
                ? 0
                : Math.round((double) nanos() * (clearedNanos - dueNanos) / (clearedNanos - startNanos));
    }
}

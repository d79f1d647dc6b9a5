package dev.throttlelab.api.protocol;

/** A span of time, in nanoseconds from the opening of the window. */
public record TimeSpan(long startNanos, long endNanos) {
    public long nanos() {
        return endNanos - startNanos;
    }

    /** How much of this span lies between two times. */
    public long overlap(long from, long to) {
        return Math.max(0, Math.min(endNanos, to) - Math.max(startNanos, from));
    }
}

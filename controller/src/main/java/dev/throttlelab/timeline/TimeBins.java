package dev.throttlelab.timeline;

import java.util.Arrays;

/** Amounts of time, summed in equal bins from the window's opening. When they run out, pairs of bins are merged. */
final class TimeBins {
    /** Over four minutes at the finest width. */
    private static final int BINS = 1 << 18;

    private int[] micros = new int[1 << 10];
    private long binNanos = 1_000_000;

    /** Spreads an amount evenly over a span. What lies before the opening is dropped. */
    void add(long from, long to, long nanos) {
        extendTo(to);
        for (long bin = Math.max(0, from) / binNanos; nanos > 0 && bin * binNanos < to; bin++) {
            long overlap = Math.min(to, (bin + 1) * binNanos) - Math.max(from, bin * binNanos);
            micros[(int) bin] += (int) Math.round(nanos / 1000.0 * overlap / Math.max(1, to - from));
        }
    }

    /** Adds the usage between two samples. The kernel books it at ticks, so it may have begun up to a tick before the first. */
    void addUsage(long from, long to, long nanos, long tickNanos) {
        add(Math.min(from, Math.max(from - tickNanos, to - nanos)), to, nanos);
    }

    /** The total in a span that does not reach past the last one added. */
    long nanosBetween(long from, long to) {
        long sum = 0;
        for (long bin = Math.max(0, from) / binNanos; bin * binNanos < to; bin++) {
            long start = Math.max(from, bin * binNanos);
            sum += micros[(int) bin]
                    * 1000L
                    * (Math.min(to, (bin + 1) * binNanos) - start)
                    / Math.max(1, Math.min(to, (bin + 1) * binNanos) - bin * binNanos);
        }
        return sum;
    }

    long binNanos() {
        return binNanos;
    }

    int[] microsUntil(long endNanos) {
        extendTo(endNanos);
        return Arrays.copyOf(micros, (int) (Math.max(0, endNanos) / binNanos + 1));
    }

    private void extendTo(long nanos) {
        while (micros.length < BINS && nanos / binNanos >= micros.length) {
            micros = Arrays.copyOf(micros, 2 * micros.length);
        }
        for (; nanos / binNanos >= BINS; binNanos *= 2) {
            Arrays.setAll(micros, bin -> bin < BINS / 2 ? micros[2 * bin] + micros[2 * bin + 1] : 0);
        }
    }
}

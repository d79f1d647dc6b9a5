package dev.throttlelab.agent.probe;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.protocol.ProbeOrder;

/**
 * The beat on which all watched groups are sampled. Waking costs more than reading, so they share each wake-up. For the
 * sampling thread.
 */
final class WatchPace {
    private static final int BEATS_PER_ADJUSTMENT = 25;

    /** Several groups together may cost this many times what one may. */
    private static final double MAX_SHARES = 2;

    private long nextNanos = System.nanoTime();
    private long intervalNanos;
    private long beats;
    private long samples;
    private long cpuNanos;

    /** Counts a sample, and returns the time until the next beat. */
    long untilNext(ProbeOrder.Interval range) {
        samples++;
        long now = System.nanoTime();
        if (now - nextNanos >= 0) {
            if (beats++ % BEATS_PER_ADJUSTMENT == 0) {
                adjust(range);
            }
            nextNanos = now + intervalNanos;
        }
        return nextNanos - now;
    }

    private void adjust(ProbeOrder.Interval range) {
        long cpu = Threads.cpuNanos();
        double share = range.coreShare() * Math.min(MAX_SHARES, (double) samples / BEATS_PER_ADJUSTMENT);
        long affordable = cpuNanos == 0 ? 0 : (long) ((double) (cpu - cpuNanos) / BEATS_PER_ADJUSTMENT / share);
        intervalNanos =
                Math.max(range.finestNanos(), Math.min(range.coarsestNanos(), (3 * intervalNanos + affordable) / 4));
        cpuNanos = cpu;
        samples = 0;
    }
}

package dev.throttlelab.model;

import dev.throttlelab.store.result.ProbeResult;

/**
 * Adds up what a quota cost one group, from how many of its run queues with requests are throttled and how many can
 * run. The group is frozen while any is throttled, and fully frozen while none can run either.
 */
final class FrozenTimeCounter {
    private int throttledQueues;
    private int runnableQueues;
    private long changedAt;
    private long throttledNanos;
    private long frozenNanos;
    private long fullNanos;
    private long currentFullNanos;
    private long longestFullNanos;
    private long fullFreezes;

    void change(int moreThrottled, int moreRunnable, long now) {
        long nanos = now - changedAt;
        throttledNanos += throttledQueues * nanos;
        frozenNanos += throttledQueues > 0 ? nanos : 0;
        if (nanos > 0 && throttledQueues > 0 && runnableQueues == 0) {
            fullFreezes += currentFullNanos == 0 ? 1 : 0;
            currentFullNanos += nanos;
            fullNanos += nanos;
            longestFullNanos = Math.max(longestFullNanos, currentFullNanos);
        } else if (nanos > 0) {
            currentFullNanos = 0;
        }
        changedAt = now;
        throttledQueues += moreThrottled;
        runnableQueues += moreRunnable;
    }

    /** Summed over CPUs until the last change. Empty run queues do not count, as from Linux 6.6. */
    long throttledNanos() {
        return throttledNanos;
    }

    long frozenNanos(long now) {
        change(0, 0, now);
        return frozenNanos;
    }

    ProbeResult.Frozen fullFreezes(long now) {
        change(0, 0, now);
        return new ProbeResult.Frozen(fullNanos, longestFullNanos, fullFreezes);
    }
}

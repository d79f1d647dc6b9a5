package dev.throttlelab.model;

import dev.throttlelab.store.result.ProbeResult;

/** Adds up the time in which one replica had work, and its quota kept all of that work off the CPUs. */
final class FrozenTimeCounter {
    private int jobs;
    private int runnableLanes;
    private boolean frozen;
    private long changedAt;
    private long totalNanos;
    private long stretchNanos;
    private long longestNanos;
    private long count;

    void change(int moreJobs, int moreRunnableLanes, long now) {
        if (now > changedAt) {
            if (frozen) {
                count += stretchNanos == 0 ? 1 : 0;
                stretchNanos += now - changedAt;
                totalNanos += now - changedAt;
                longestNanos = Math.max(longestNanos, stretchNanos);
            } else {
                stretchNanos = 0;
            }
            changedAt = now;
        }
        jobs += moreJobs;
        runnableLanes += moreRunnableLanes;
        frozen = jobs > 0 && runnableLanes == 0;
    }

    long totalNanos(long now) {
        return totalNanos + (frozen ? now - changedAt : 0);
    }

    ProbeResult.Frozen until(long now) {
        change(0, 0, now);
        return new ProbeResult.Frozen(totalNanos, longestNanos, count);
    }
}

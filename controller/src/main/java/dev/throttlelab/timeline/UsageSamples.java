package dev.throttlelab.timeline;

/** The recent samples of a group's CPU usage, addressed by their number from 0. */
final class UsageSamples {
    /** At 2 ms per sample, enough for a freeze of half a minute. */
    private static final int CAPACITY = 1 << 14;

    private final long[] times = new long[CAPACITY];
    private final long[] usages = new long[CAPACITY];
    private long latest = -1;

    void add(long timeNanos, long usageNanos) {
        latest++;
        times[slot(latest)] = timeNanos;
        usages[slot(latest)] = usageNanos;
    }

    long latest() {
        return latest;
    }

    long oldest() {
        return Math.max(0, latest + 1 - CAPACITY);
    }

    long time(long sample) {
        return times[slot(sample)];
    }

    /** The best estimate of when something happened that this sample was the first to show. */
    long eventTime(long sample) {
        return (time(sample - 1) + time(sample)) / 2;
    }

    long usageBetween(long from, long to) {
        return usages[slot(to)] - usages[slot(from)];
    }

    private static int slot(long sample) {
        return (int) (sample % CAPACITY);
    }
}

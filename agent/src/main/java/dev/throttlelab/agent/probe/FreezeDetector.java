package dev.throttlelab.agent.probe;

import dev.throttlelab.api.protocol.TimeSpan;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Reconstructs when a quota held a group's threads back, from samples of its usage and its throttled time.
 *
 * <p>The kernel throttles each CPU separately, so once the quota is spent some threads stop while others still use up
 * their slices. A <em>freeze</em> lasts from the first throttled CPU until the refill. A <em>full freeze</em> is a part
 * of a freeze in which nothing ran. Not thread-safe.
 */
public final class FreezeDetector {
    /** At 2 ms per sample, enough for a freeze of half a minute. */
    private static final int KEPT_SAMPLES = 1 << 14;

    /** Less usage than this between two samples is a brief wake-up, which does not interrupt a full freeze. */
    private static final long MIN_WORK_NANOS = 400_000;

    /** The mean of what a CPU has left of its slice when the quota runs out: up to 5 ms if busy, 1 ms if idle. */
    private static final long LEFTOVER_SLICE_NANOS = 2_000_000;

    private final int cpus;
    private final long tickNanos;
    private final long[] times = new long[KEPT_SAMPLES];
    private final long[] usages = new long[KEPT_SAMPLES];
    private final NavigableMap<Long, TimeSpan> freezes = new TreeMap<>();
    private final NavigableMap<Long, TimeSpan> fullFreezes = new TreeMap<>();
    private long count;

    /** Takes the number of CPUs that the group can run on, and the length of the kernel's tick. */
    public FreezeDetector(int cpus, long tickNanos) {
        this.cpus = cpus;
        this.tickNanos = tickNanos;
    }

    /** Takes a sample, with how much throttled time was added since the last one. */
    public void sample(long timeNanos, long usageNanos, long throttledRiseNanos) {
        times[slot(count)] = timeNanos;
        usages[slot(count)] = usageNanos;
        if (throttledRiseNanos > 0 && count > 0) {
            addFreeze(count, throttledRiseNanos);
        }
        count++;
    }

    /** The freezes so far, in order and disjoint. */
    public List<TimeSpan> freezes() {
        return List.copyOf(freezes.values());
    }

    /** The parts of {@link #freezes} in which nothing ran. */
    public List<TimeSpan> fullFreezes() {
        return List.copyOf(fullFreezes.values());
    }

    /** Throttled time is added when CPUs are unthrottled, so the sample that shows a rise marks the end of a freeze. */
    private void addFreeze(long sample, long rise) {
        long end = middle(sample);
        long start = end - length(sample, rise);
        merge(freezes, start, end);
        // One CPU's rise gives the length exactly, so work within a sample of the start came before it.
        long margin = end - start == rise ? time(sample) - time(sample - 1) : 0;
        for (long at = sample - 1; at > oldest() && middle(at) > start + margin; at--) {
            // Usage is charged at ticks and when a thread stops, so it stands for at most a tick of running.
            if (used(at) >= MIN_WORK_NANOS) {
                merge(fullFreezes, middle(at), end);
                end = Math.min(end, middle(at) - Math.min(used(at), tickNanos));
            }
        }
        merge(fullFreezes, start, end);
    }

    /**
     * How long the first CPU to stop was throttled. The rise is the sum over all CPUs, and each of them ran for its
     * leftover slice and half a tick before it stopped. So going back in time, each such amount of usage marks one more
     * throttled CPU, until their times add up to the rise.
     */
    private long length(long sample, long rise) {
        long usagePerCpu = LEFTOVER_SLICE_NANOS + tickNanos / 2;
        long unexplained = rise;
        long longest = 0;
        long at = sample - 1;
        for (int cpu = 0; cpu < cpus && unexplained > 0; cpu++) {
            while (at > oldest() && usage(sample - 1) - usage(at) < (cpu + 0.25) * usagePerCpu) {
                at--;
            }
            long throttled = Math.min((cpu == 0 ? time(sample) : middle(sample)) - time(at), unexplained);
            longest = Math.max(longest, throttled);
            unexplained -= throttled;
        }
        return Math.min(longest + unexplained / Math.max(1, cpus - 1), middle(sample) - time(oldest()));
    }

    /** Adds a span to disjoint ones that are keyed by their ends, joining it with those that it touches. */
    private static void merge(NavigableMap<Long, TimeSpan> spans, long start, long end) {
        if (start >= end) {
            return;
        }
        Iterator<TimeSpan> later = spans.tailMap(start).values().iterator();
        while (later.hasNext()) {
            TimeSpan span = later.next();
            if (span.startNanos() > end) {
                break;
            }
            later.remove();
            start = Math.min(start, span.startNanos());
            end = Math.max(end, span.endNanos());
        }
        spans.put(end, new TimeSpan(start, end));
    }

    private long oldest() {
        return Math.max(0, count + 1 - KEPT_SAMPLES);
    }

    private long middle(long at) {
        return (time(at - 1) + time(at)) / 2;
    }

    private long time(long at) {
        return times[slot(at)];
    }

    private long usage(long at) {
        return usages[slot(at)];
    }

    private long used(long at) {
        return usage(at) - usage(at - 1);
    }

    private static int slot(long at) {
        return (int) (at % KEPT_SAMPLES);
    }
}

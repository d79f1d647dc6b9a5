package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.TimeSpan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reconstructs when a quota held a group's threads back, from samples of its usage and its throttled time.
 *
 * <p>The kernel throttles each CPU separately, so once the quota is spent some threads stop while others still use up
 * their slices. A <em>freeze</em> lasts from the first throttled CPU until the refill. A <em>full freeze</em> is a part
 * of a freeze in which a thread waited and nothing ran. Not thread-safe.
 */
final class FreezeDetector {
    /** Less usage than this between two samples is a brief wake-up, which does not interrupt a full freeze. */
    private static final long MIN_WORK_NANOS = 400_000;

    /** The mean of what a CPU has left of its slice when the quota runs out: up to 5 ms if busy, 1 ms if idle. */
    private static final long LEFTOVER_SLICE_NANOS = 2_000_000;

    /** How long usage is watched after a freeze, unless two ticks are longer. */
    private static final long LOOKAHEAD_NANOS = 8_000_000;

    /** How far a sample or a tick may be from its time. */
    private static final long JITTER_NANOS = 500_000;

    /** Throttled time is added when CPUs are unthrottled, so a sample that shows a rise marks the end of a freeze. */
    private record Rise(long sample, long nanos) {}

    private final int cpus;
    private final long tickNanos;
    private final UsageSamples samples = new UsageSamples();
    private final @Nullable EmptyQueueFilter emptyQueues;
    private final Deque<Rise> pending = new ArrayDeque<>();
    private final NavigableMap<Long, TimeSpan> freezes = new TreeMap<>();
    private final NavigableMap<Long, TimeSpan> fullFreezes = new TreeMap<>();

    /** Takes the number of CPUs that the group can run on, the kernel's tick, and its release as in {@code uname -r}. */
    FreezeDetector(int cpus, long tickNanos, String kernelRelease) {
        this.cpus = cpus;
        this.tickNanos = tickNanos;
        emptyQueues = EmptyQueueFilter.isNeeded(kernelRelease) ? new EmptyQueueFilter(samples) : null;
    }

    /** Takes a sample, with how much throttled time was added since the last one. */
    void sample(long timeNanos, long usageNanos, long throttledRiseNanos) {
        samples.add(timeNanos, usageNanos);
        if (throttledRiseNanos > 0 && samples.latest() > 0) {
            pending.add(new Rise(samples.latest(), throttledRiseNanos));
        }
        long lookahead = Math.max(LOOKAHEAD_NANOS, 2 * tickNanos) - JITTER_NANOS;
        // The refill may have come just before the sample that showed it, and the work after it is charged at a tick.
        while (!pending.isEmpty()
                && timeNanos - samples.time(pending.element().sample - 1) >= lookahead
                && timeNanos - samples.time(pending.element().sample) >= tickNanos - JITTER_NANOS) {

            Rise rise = pending.remove();
            // Usage after a freeze says nothing about a backlog when other refills are near, as with a short period.
            boolean isolated = pending.isEmpty()
                    && (freezes.isEmpty() || samples.eventTime(rise.sample) - freezes.lastKey() > 2 * lookahead);
            addFreeze(rise, isolated);
        }
    }

    /** The freezes so far, in order and disjoint. */
    List<TimeSpan> freezes() {
        return flush(freezes);
    }

    /** The parts of {@link #freezes} in which nothing ran. */
    List<TimeSpan> fullFreezes() {
        return flush(fullFreezes);
    }

    private List<TimeSpan> flush(NavigableMap<Long, TimeSpan> spans) {
        while (!pending.isEmpty()) {
            addFreeze(pending.remove(), false);
        }
        return List.copyOf(spans.values());
    }

    private void addFreeze(Rise rise, boolean isolated) {
        long last = rise.sample - 1;
        long end = samples.eventTime(rise.sample);
        TimeSpan freeze = new TimeSpan(end - length(rise), end);
        long firstWait = freeze.startNanos();
        if (emptyQueues != null) {
            long estimate = emptyQueues.firstWait(freeze, last);
            firstWait = isolated ? estimate : firstWait;
            // Only a certainly empty freeze is dropped whole: a slow request that overlaps one is itself a sign of
            // work.
            if (isolated && samples.usageBetween(last, samples.latest()) == 0) {
                return;
            }
        }
        merge(freezes, freeze.startNanos(), end);
        // One CPU's rise gives the length exactly, so work within a sample of the start came before it.
        long margin = freeze.nanos() == rise.nanos ? samples.time(rise.sample) - samples.time(last) : 0;
        List<TimeSpan> idle = idleSpans(last, firstWait, end, margin);
        // Work since the last tick has not been charged yet. It is taken to be as dense as in the rest of the freeze.
        double idleShare = (double) idle.stream().mapToLong(TimeSpan::nanos).sum() / Math.max(1, end - firstWait);
        long idleEnd = end - Math.round((1 - idleShare) * tickNanos / 2);
        idle.forEach(span -> merge(fullFreezes, span.startNanos(), Math.min(span.endNanos(), idleEnd)));
    }

    /**
     * How long the first CPU to stop was throttled. The rise is the sum over all CPUs, and each of them ran for its
     * leftover slice and half a tick before it stopped. So going back in time, each such amount of usage marks one more
     * throttled CPU, until their times add up to the rise.
     */
    private long length(Rise rise) {
        long usagePerCpu = LEFTOVER_SLICE_NANOS + tickNanos / 2;
        long end = samples.eventTime(rise.sample);
        long last = rise.sample - 1;
        long unexplained = rise.nanos;
        long longest = 0;
        long at = last;
        for (int cpu = 0; cpu < cpus && unexplained > 0; cpu++) {
            while (at > samples.oldest() && samples.usageBetween(at, last) < cpu * usagePerCpu + usagePerCpu / 4) {
                at--;
            }
            boolean oneCpu = rise.nanos <= samples.time(rise.sample) - samples.time(at) && cpu == 0;
            long throttled = oneCpu ? rise.nanos : Math.min(end - samples.time(at), unexplained);
            longest = Math.max(longest, throttled);
            unexplained -= throttled;
        }
        return Math.min(longest + unexplained / Math.max(1, cpus - 1), end - samples.time(samples.oldest()));
    }

    /** Usage is charged at ticks and when a thread stops, so a sample's usage stands for at most its ticks of running. */
    private List<TimeSpan> idleSpans(long last, long start, long end, long margin) {
        List<TimeSpan> idle = new ArrayList<>();
        long drift = 0;
        for (long at = last; at > samples.oldest() && samples.eventTime(at) > start + margin; at--) {
            long used = samples.usageBetween(at - 1, at);
            if (used >= MIN_WORK_NANOS) {
                if (end - samples.eventTime(at) > drift) {
                    idle.add(new TimeSpan(samples.eventTime(at), end));
                }
                long step = samples.time(at) - samples.time(at - 1);
                end = Math.min(end, samples.eventTime(at) - Math.min(used, Math.max(tickNanos, step)));
                // A thread that runs without a break seems to pause for up to a step when samples and ticks drift
                // apart.
                drift = used >= tickNanos - JITTER_NANOS ? step - JITTER_NANOS : 0;
            }
        }
        idle.add(new TimeSpan(Math.min(start, end), end));
        return idle;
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
}

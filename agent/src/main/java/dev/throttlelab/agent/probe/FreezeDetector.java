package dev.throttlelab.agent.probe;

import dev.throttlelab.api.protocol.TimeSpan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Rebuilds the windows in which a group was frozen, from samples of its usage and its throttled time.
 *
 * <p>The kernel adds throttled time only when a freeze ends, and sums it over CPUs. So a rise marks the end of a freeze,
 * however many periods of debt it took, and the flat usage before it shows how far back the freeze reached. The rise
 * itself bounds that reach, which keeps idle time out. Pure, and for one thread.
 */
final class FreezeDetector {
    /** At 2 ms a sample, enough for a freeze of half a minute. */
    private static final int KEPT = 1 << 14;

    /** Usage below this between two samples is a wake-up that went straight back to sleep, not work. */
    private static final long STIR_NANOS = 400_000;

    /** A gap between two bursts of work that is no longer than this may be only the jitter of samples and ticks. */
    private static final long SLIVER_NANOS = 3_000_000;

    /** What CPUs can still run once the quota is spent: a kept millisecond, and an overrun until the next tick. */
    private static final long LEFTOVER_NANOS = 5_500_000;

    private final int cpus;
    private final long[] times = new long[KEPT];
    private final long[] usages = new long[KEPT];
    private final Deque<TimeSpan> freezes = new ArrayDeque<>();
    private long count;

    /** Takes the number of CPUs that the group can run on. */
    FreezeDetector(int cpus) {
        this.cpus = cpus;
    }

    /** Takes a sample, with how much throttled time was added since the last one. */
    void sample(long timeNanos, long usageNanos, long throttledRiseNanos) {
        times[slot(count)] = timeNanos;
        usages[slot(count)] = usageNanos;
        count++;
        if (throttledRiseNanos > 0 && count > 1) {
            thawed(throttledRiseNanos);
        }
    }

    /** The freezes so far, in order and apart. */
    List<TimeSpan> freezes() {
        return List.copyOf(freezes);
    }

    private void thawed(long rise) {
        long last = count - 1;
        long oldest = Math.max(0, count - KEPT);
        // Work in the last interval came after the thaw, so the thaw was at least that long ago.
        long end = Math.max(time(last - 1), Math.min(middle(last), time(last) - used(last) / cpus));
        Deque<TimeSpan> flats = new ArrayDeque<>();
        long flatEnd = end;
        long reach = rise;
        long worked = 0;
        long at = last - 1;
        while (flatEnd > end - reach) {
            while (at > oldest && used(at) < STIR_NANOS && time(at) > end - reach) {
                at--;
            }
            boolean afterWork = at > oldest && used(at) >= STIR_NANOS;
            // A rise that fits between the samples is exact, where they are only good to a step each.
            boolean fits = afterWork && flats.isEmpty() && rise <= time(last) - time(at - 1);
            long flatStart = fits ? end - rise : afterWork ? workEnd(at) : time(at);
            TimeSpan flat = new TimeSpan(Math.max(flatStart, end - reach), flatEnd);
            if (flats.isEmpty() || flat.nanos() > SLIVER_NANOS) {
                flats.addFirst(flat);
            }
            if (at <= oldest) {
                break;
            }
            // Usage is booked at ticks, so a jump is work that may have begun that much earlier.
            do {
                flatEnd = Math.min(flatEnd, workEnd(at)) - used(at);
                worked += used(at);
                at--;
            } while (at > oldest && used(at) >= STIR_NANOS);
            reach = reach(rise, flats.getLast().nanos(), worked);
        }
        flats.stream().filter(flat -> flat.nanos() > 0).forEach(this::add);
    }

    /**
     * How long the first CPU to be throttled was frozen. The last was frozen for the final flat stretch, and the rest
     * of the rise is the others'. Across no more work than leftover slices allow it is taken as one CPU's; beyond that
     * they may all share it.
     */
    private long reach(long rise, long finalFlat, long workedNanos) {
        return (rise - finalFlat) / (workedNanos <= LEFTOVER_NANOS ? 1 : Math.max(1, cpus - 1));
    }

    /** Work seen at a sample ended within its interval: near the start if little of it was booked. */
    private long workEnd(long at) {
        return Math.min(middle(at), time(at - 1) + used(at));
    }

    private void add(TimeSpan freeze) {
        long start = freeze.startNanos();
        long end = freeze.endNanos();
        while (!freezes.isEmpty() && freezes.getLast().endNanos() >= start) {
            TimeSpan earlier = freezes.removeLast();
            start = Math.min(start, earlier.startNanos());
            end = Math.max(end, earlier.endNanos());
        }
        freezes.addLast(new TimeSpan(start, end));
    }

    private long middle(long at) {
        return time(at - 1) + (time(at) - time(at - 1)) / 2;
    }

    private long time(long at) {
        return times[slot(at)];
    }

    private long used(long at) {
        return usages[slot(at)] - usages[slot(at - 1)];
    }

    private static int slot(long at) {
        return (int) (at % KEPT);
    }
}

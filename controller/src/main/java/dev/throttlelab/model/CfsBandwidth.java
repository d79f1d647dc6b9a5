package dev.throttlelab.model;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.plan.Limits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One cgroup's CPU bandwidth, as in the kernel's {@code fair.c}: a pool that is refilled each period, from which
 * each CPU draws slices. A CPU that ran past its slice owes the difference, and repays it before it runs again.
 */
final class CfsBandwidth {
    private static final long SLICE_NANOS = 5_000_000;
    private static final long KEPT_WHEN_IDLE_NANOS = 1_000_000;
    private static final long UNLIMITED = Long.MAX_VALUE / 4;

    /** The cgroup's run queue on one CPU. Its first request is the one that runs. */
    static final class RunQueue {
        final CfsBandwidth group;
        final int cpu;
        final ArrayDeque<SimulatedRequest> requests = new ArrayDeque<>(2);
        long runtimeNanos;
        boolean throttled;

        RunQueue(CfsBandwidth group, int cpu) {
            this.group = group;
            this.cpu = cpu;
            this.runtimeNanos = group.limited ? 0 : UNLIMITED;
        }
    }

    final FrozenTimeCounter frozen = new FrozenTimeCounter();

    private final boolean limited;
    private final long quotaNanos;
    private final long burstNanos;
    private final ArrayDeque<RunQueue> throttledQueues = new ArrayDeque<>();
    private long poolNanos;
    private boolean timerRuns;
    private boolean drawnFrom;
    private long usageNanos;
    private long periods;
    private long throttledPeriods;

    CfsBandwidth(Limits limits) {
        Long quotaMicros = limits.quotaMicros();
        Duration burst = limits.burst();
        limited = quotaMicros != null;
        quotaNanos = quotaMicros == null ? 0 : quotaMicros * 1000;
        burstNanos = burst == null ? 0 : burst.toNanos();
        poolNanos = quotaNanos + burstNanos;
    }

    void charge(RunQueue queue, long nanos) {
        queue.runtimeNanos -= nanos;
        usageNanos += nanos;
    }

    /** Whether the queue may run, after drawing a slice if it has used its last. If it may not, it is throttled. */
    boolean admit(RunQueue queue) {
        if (queue.runtimeNanos <= 0) {
            timerRuns = true;
            drawnFrom |= poolNanos > 0;
            grant(queue, SLICE_NANOS);
        }
        if (queue.runtimeNanos <= 0) {
            queue.throttled = true;
            throttledQueues.add(queue);
        }
        return !queue.throttled;
    }

    /** Returns the unused runtime of an idle queue to the pool, except for the 1 ms that it keeps. */
    void release(RunQueue queue) {
        if (limited && queue.runtimeNanos > KEPT_WHEN_IDLE_NANOS) {
            poolNanos += queue.runtimeNanos - KEPT_WHEN_IDLE_NANOS;
            queue.runtimeNanos = KEPT_WHEN_IDLE_NANOS;
        }
    }

    /** Whether enough came back from idle CPUs to be handed to throttled ones before the period ends. */
    boolean hasSlack() {
        return poolNanos > SLICE_NANOS && !throttledQueues.isEmpty();
    }

    /** Ends a period. The kernel's timer stops after a period without a draw, and then counts nothing. */
    void refill() {
        if (timerRuns) {
            boolean throttled = !throttledQueues.isEmpty();
            periods++;
            throttledPeriods += throttled ? 1 : 0;
            poolNanos = Math.min(poolNanos + quotaNanos, quotaNanos + burstNanos);
            timerRuns = drawnFrom || throttled;
            drawnFrom = throttled;
        }
    }

    /** Pays the debts of throttled queues, oldest first, as far as the pool goes, and returns those that may run again. */
    List<RunQueue> distribute() {
        List<RunQueue> unthrottled = new ArrayList<>();
        while (poolNanos > 0 && !throttledQueues.isEmpty()) {
            RunQueue queue = throttledQueues.element();
            grant(queue, 1);
            if (queue.runtimeNanos > 0) {
                queue.throttled = false;
                unthrottled.add(throttledQueues.remove());
            }
        }
        return unthrottled;
    }

    Counters counters() {
        return limited
                ? new Counters(Map.of(
                        Counter.USAGE,
                        usageNanos,
                        Counter.PERIODS,
                        periods,
                        Counter.THROTTLED_PERIODS,
                        throttledPeriods,
                        Counter.THROTTLED,
                        frozen.throttledNanos()))
                : new Counters(Map.of(Counter.USAGE, usageNanos));
    }

    private void grant(RunQueue queue, long upToNanos) {
        long amount = Math.min(poolNanos, upToNanos - queue.runtimeNanos);
        poolNanos -= amount;
        queue.runtimeNanos += amount;
    }
}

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
 * One cgroup's budget, kept as the kernel's {@code fair.c} keeps it: a pool that is refilled each period, from which
 * each CPU draws slices. A CPU that ran past its slice owes the difference, and repays it before it runs again.
 */
final class CfsBandwidth {
    static final long SLICE_NANOS = 5_000_000;
    private static final long KEPT_WHEN_IDLE_NANOS = 1_000_000;
    private static final long UNLIMITED = Long.MAX_VALUE / 4;

    /** The cgroup's run queue on one CPU. Its first job is the one that runs. */
    static final class RunQueue {
        final CfsBandwidth group;
        final int cpu;
        final ArrayDeque<SimulatedRequest> jobs = new ArrayDeque<>(2);
        long runtimeNanos;
        boolean throttled;
        private long throttledSince;

        RunQueue(CfsBandwidth group, int cpu) {
            this.group = group;
            this.cpu = cpu;
            this.runtimeNanos = group.limited ? 0 : UNLIMITED;
        }
    }

    private final boolean limited;
    private final long quotaNanos;
    private final long burstNanos;
    private final ArrayDeque<RunQueue> throttledLanes = new ArrayDeque<>();
    private long poolNanos;
    private boolean timerRuns;
    private boolean drawnFrom;
    private long usageNanos;
    private long periods;
    private long throttledPeriods;
    private long throttledNanos;

    CfsBandwidth(Limits limits) {
        Long quotaMicros = limits.quotaMicros();
        Duration burst = limits.burst();
        limited = quotaMicros != null;
        quotaNanos = quotaMicros == null ? 0 : quotaMicros * 1000;
        burstNanos = burst == null ? 0 : burst.toNanos();
        poolNanos = quotaNanos + burstNanos;
    }

    void charge(RunQueue lane, long nanos) {
        lane.runtimeNanos -= nanos;
        usageNanos += nanos;
    }

    /** Whether the lane may run, after drawing a slice if it has used its last. If it may not, it is throttled. */
    boolean admit(RunQueue lane, long now) {
        if (lane.runtimeNanos <= 0) {
            timerRuns = true;
            drawnFrom |= poolNanos > 0;
            grant(lane, SLICE_NANOS);
        }
        if (lane.runtimeNanos <= 0) {
            lane.throttled = true;
            lane.throttledSince = now;
            throttledLanes.add(lane);
        }
        return !lane.throttled;
    }

    /** Takes back what a lane that goes idle does not keep. */
    void release(RunQueue lane) {
        if (limited && lane.runtimeNanos > KEPT_WHEN_IDLE_NANOS) {
            poolNanos += lane.runtimeNanos - KEPT_WHEN_IDLE_NANOS;
            lane.runtimeNanos = KEPT_WHEN_IDLE_NANOS;
        }
    }

    /** Whether enough came back from idle CPUs to be handed to throttled ones before the period ends. */
    boolean hasSlack() {
        return poolNanos > SLICE_NANOS && !throttledLanes.isEmpty();
    }

    /** Ends a period. The kernel's timer stops after a period without a draw, and then counts nothing. */
    void refill() {
        if (timerRuns) {
            boolean throttled = !throttledLanes.isEmpty();
            periods++;
            throttledPeriods += throttled ? 1 : 0;
            poolNanos = Math.min(poolNanos + quotaNanos, quotaNanos + burstNanos);
            timerRuns = drawnFrom || throttled;
            drawnFrom = throttled;
        }
    }

    /** Pays the debts of throttled lanes, oldest first, as far as the pool goes, and returns those that are free. */
    List<RunQueue> distribute(long now) {
        List<RunQueue> freed = new ArrayList<>();
        while (poolNanos > 0 && !throttledLanes.isEmpty()) {
            RunQueue lane = throttledLanes.element();
            grant(lane, 1);
            if (lane.runtimeNanos > 0) {
                lane.throttled = false;
                throttledNanos += now - lane.throttledSince;
                freed.add(throttledLanes.remove());
            }
        }
        return freed;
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
                        throttledNanos))
                : new Counters(Map.of(Counter.USAGE, usageNanos));
    }

    private void grant(RunQueue lane, long upToNanos) {
        long amount = Math.min(poolNanos, upToNanos - lane.runtimeNanos);
        poolNanos -= amount;
        lane.runtimeNanos += amount;
    }
}

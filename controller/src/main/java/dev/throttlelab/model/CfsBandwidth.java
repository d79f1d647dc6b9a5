package dev.throttlelab.model;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.model.TimerQueue.Timer;
import dev.throttlelab.plan.Limits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/**
 * One cgroup's CPU bandwidth, as in the kernel's {@code fair.c}: a pool that is refilled each period, from which each
 * CPU draws slices. A CPU that ran past its slice owes the difference, and repays it before it runs again.
 */
final class CfsBandwidth {
    private static final long SLICE_NANOS = 5_000_000;
    private static final long KEPT_WHEN_IDLE_NANOS = 1_000_000;
    private static final long SLACK_DELAY_NANOS = 5_000_000;
    private static final long SLACK_MARGIN_NANOS = 2_000_000;
    private static final long UNLIMITED = Long.MAX_VALUE / 4;

    /** The cgroup's run queue on one CPU. Its first request is the one that runs. */
    final class RunQueue {
        final CfsBandwidth group = CfsBandwidth.this;
        final ArrayDeque<SimulatedRequest> requests = new ArrayDeque<>(2);
        final int cpu;
        long runtimeNanos = quotaNanos == 0 ? UNLIMITED : 0;
        boolean throttled;

        RunQueue(int cpu) {
            this.cpu = cpu;
        }

        void charge(long nanos) {
            requests.element().cpuLeftNanos -= nanos;
            runtimeNanos -= nanos;
            usageNanos += nanos;
        }

        /** Draws a slice if the last is used up. Returns whether the queue may run; if not, it is now throttled. */
        boolean acquireRuntime() {
            if (runtimeNanos <= 0) {
                counting = true;
                drawnFrom |= poolNanos > 0;
                throttled = !draw(SLICE_NANOS);
                if (throttled) {
                    throttledQueues.add(this);
                }
            }
            return !throttled;
        }

        /** On going idle. If enough comes back, throttled queues get it before the period ends. */
        void returnRuntime(long now) {
            if (quotaNanos > 0 && runtimeNanos > KEPT_WHEN_IDLE_NANOS) {
                poolNanos += runtimeNanos - KEPT_WHEN_IDLE_NANOS;
                runtimeNanos = KEPT_WHEN_IDLE_NANOS;
                if (hasSlack()
                        && slackTimer.dueNanos() == TimerQueue.NEVER
                        && periodTimer.dueNanos() - now >= SLACK_DELAY_NANOS + SLACK_MARGIN_NANOS) {
                    slackTimer.set(now + SLACK_DELAY_NANOS);
                }
            }
        }

        private boolean draw(long upToNanos) {
            long amount = Math.min(poolNanos, upToNanos - runtimeNanos);
            poolNanos -= amount;
            runtimeNanos += amount;
            return runtimeNanos > 0;
        }
    }

    final FrozenTimeCounter frozen = new FrozenTimeCounter();

    private final long quotaNanos;
    private final long burstNanos;
    private final long periodNanos;
    private final Timer periodTimer;
    private final Timer slackTimer;
    private final ObjLongConsumer<List<RunQueue>> onUnthrottled;
    private final ArrayDeque<RunQueue> throttledQueues = new ArrayDeque<>();
    private long poolNanos;
    private boolean counting;
    private boolean drawnFrom;
    private long usageNanos;
    private long periods;
    private long throttledPeriods;

    /** {@code phase} is the part of a period that has passed at time 0. */
    CfsBandwidth(Limits limits, double phase, TimerQueue timers, ObjLongConsumer<List<RunQueue>> onUnthrottled) {
        Long quotaMicros = limits.quotaMicros();
        Duration burst = limits.burst();
        quotaNanos = quotaMicros == null ? 0 : quotaMicros * 1000;
        burstNanos = burst == null ? 0 : burst.toNanos();
        periodNanos = limits.period().toNanos();
        poolNanos = quotaNanos + burstNanos;
        this.onUnthrottled = onUnthrottled;
        periodTimer = timers.new Timer(this::refill);
        slackTimer = timers.new Timer(this::distributeSlack);
        periodTimer.set(quotaNanos == 0 ? TimerQueue.NEVER : Math.round((1 - phase) * periodNanos));
    }

    Counters counters() {
        return new Counters(
                quotaNanos == 0
                        ? Map.of(Counter.USAGE, usageNanos)
                        : Map.of(
                                Counter.USAGE, usageNanos,
                                Counter.PERIODS, periods,
                                Counter.THROTTLED_PERIODS, throttledPeriods,
                                Counter.THROTTLED, frozen.throttledNanos()));
    }

    /** The kernel stops its timer after a period without a draw, and then counts no periods. */
    private void refill(long now) {
        periodTimer.set(now + periodNanos);
        if (counting) {
            boolean throttled = !throttledQueues.isEmpty();
            periods++;
            throttledPeriods += throttled ? 1 : 0;
            poolNanos = Math.min(poolNanos + quotaNanos, quotaNanos + burstNanos);
            counting = drawnFrom || throttled;
            drawnFrom = throttled;
            distribute(now);
        }
    }

    private boolean hasSlack() {
        return poolNanos > SLICE_NANOS && !throttledQueues.isEmpty();
    }

    private void distributeSlack(long now) {
        slackTimer.set(TimerQueue.NEVER);
        if (hasSlack()) {
            distribute(now);
        }
    }

    /** Pays the debts of throttled queues, oldest first, as far as the pool goes. */
    private void distribute(long now) {
        List<RunQueue> unthrottled = new ArrayList<>();
        while (!throttledQueues.isEmpty() && throttledQueues.element().draw(1)) {
            throttledQueues.element().throttled = false;
            unthrottled.add(throttledQueues.remove());
        }
        onUnthrottled.accept(unthrottled, now);
    }
}

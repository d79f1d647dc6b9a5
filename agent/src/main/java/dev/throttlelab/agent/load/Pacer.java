package dev.throttlelab.agent.load;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.agent.os.VertxInternals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.LoadProgress;
import dev.throttlelab.api.protocol.LoadReport;
import io.netty.util.concurrent.ScheduledFuture;
import io.vertx.core.Context;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs one schedule on one event loop: wakes the loop's senders on time, until all their requests have ended. */
final class Pacer {
    private static final long TIMEOUT_CHECK_NANOS = 20_000_000;

    /** With a CPU of its own, a loop wakes this long before a due time and polls, since waking takes a varying time. */
    private static final long POLL_NANOS = 150_000;

    /** The planned time while the loop is at work, and plans its next sleep anyway. */
    private static final long AWAKE = Long.MIN_VALUE;

    private final Context loop;
    private final List<RequestSender> senders;

    private final LatencyRecorder recorder;
    private final long originNanos;
    private final long durationNanos;
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private final Runnable wake;
    private final boolean polls;
    private boolean wokeEarly;
    private long polledNanos;
    private @Nullable ScheduledFuture<?> timer;
    private long nextCheckNanos;
    private long nextDueNanos;
    private long plannedNanos;
    private long cpuNanos;
    private long connectionsOpened;
    private volatile @Nullable Long p99Micros;

    Pacer(
            Context loop,
            List<RequestSender> senders,
            LatencyRecorder recorder,
            long originNanos,
            long durationNanos,
            boolean polls) {
        this.polls = polls;
        this.loop = loop;
        this.senders = senders;

        this.recorder = recorder;
        this.originNanos = originNanos;
        this.durationNanos = durationNanos;
        Runnable tick = this::tick;
        this.wake = () -> VertxInternals.dispatch(loop, tick);
    }

    void start() {
        loop.runOnContext(started -> {
            senders.forEach(sender -> sender.start(this::wakeBy));
            cpuNanos = -Threads.cpuNanos();
            connectionsOpened = -opened();
            tick();
        });
    }

    /** Stops early. {@link #progress} and {@link #report} then throw the cause. */
    void abort(Throwable cause) {
        done.completeExceptionally(cause);
        loop.runOnContext(aborted -> {
            if (timer != null) {
                timer.cancel(false);
            }
        });
    }

    /** Any thread may call this. */
    LoadProgress progress() {
        if (done.isCompletedExceptionally()) {
            done.join();
        }
        return new LoadProgress(done.isDone(), p99Micros);
    }

    /** Waits until every request has ended, so the loop itself must not call it. */
    void await() {
        done.join();
    }

    /** Only after {@link #await}. */
    LoadReport report(String transport, Map<String, Long> failedRenewals) {
        return recorder.report(connectionsOpened, cpuNanos, transport, polls, failedRenewals);
    }

    private void tick() {
        if (done.isDone()) {
            return;
        }
        long woke = System.nanoTime() - originNanos;
        long planned = plannedNanos;
        plannedNanos = AWAKE;
        nextDueNanos = Schedule.END;
        for (RequestSender sender : senders) {
            wakeBy(sender.tick());
        }
        recorder.woke(planned, woke);
        long now = System.nanoTime() - originNanos;
        if (now >= nextCheckNanos) {
            nextCheckNanos = now + TIMEOUT_CHECK_NANOS;
            if (checkTimeouts() == Schedule.END && now >= durationNanos) {
                senders.forEach(RequestSender::finish);
                recorder.woke(now, now);
                cpuNanos += Threads.cpuNanos();
                connectionsOpened += opened();
                done.complete(null);
                return;
            }
        }
        sleep();
    }

    /** Takes the due time of a request, which for a journey's step may be sooner than the loop meant to wake. */
    private void wakeBy(long dueNanos) {
        nextDueNanos = Math.min(nextDueNanos, dueNanos);
        if (dueNanos < plannedNanos && timer != null) {
            timer.cancel(false);
            sleep();
        }
    }

    private void sleep() {
        plannedNanos = Math.min(nextDueNanos, nextCheckNanos);
        // Netty's own timer, since Vert.x's rounds to the millisecond. Even with no delay, the loop reads its sockets
        // first.
        timer = VertxInternals.eventLoop(loop).schedule(wake, delayUntil(nextDueNanos), TimeUnit.NANOSECONDS);
    }

    /** Requests that follow each other closely are not polled for, or the loop would never sleep. */
    private long delayUntil(long dueNanos) {
        long now = System.nanoTime() - originNanos;
        long delay = Math.min(dueNanos, now + 2 * TIMEOUT_CHECK_NANOS) - now;
        if (wokeEarly && dueNanos == polledNanos && delay <= POLL_NANOS) {
            return 0;
        }
        wokeEarly = polls && delay > 2 * POLL_NANOS;
        polledNanos = dueNanos;
        return Math.min(wokeEarly ? delay - POLL_NANOS : delay, nextCheckNanos - now);
    }

    /** Returns the due time of the oldest request that has not ended. */
    private long checkTimeouts() {
        long oldest = Schedule.END;
        for (RequestSender sender : senders) {
            oldest = Math.min(oldest, sender.expire());
        }
        if (recorder.sealBefore(oldest)) {
            p99Micros = recorder.p99Micros();
        }
        return oldest;
    }

    private long opened() {
        return senders.stream().mapToLong(sender -> sender.pool().opened()).sum();
    }
}

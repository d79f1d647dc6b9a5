package dev.throttlelab.agent.load;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.LoadProgress;
import dev.throttlelab.api.protocol.LoadReport;
import io.netty.util.concurrent.ScheduledFuture;
import io.vertx.core.internal.ContextInternal;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A warm-up or a measured window on one event loop: it wakes that loop's lanes on time until all their requests have ended. */
final class Pacer {
    private static final long SWEEP_NANOS = 20_000_000;

    private final ContextInternal loop;
    private final List<RequestSender> lanes;
    private final List<ConnectionPool> pools;
    private final LatencyRecorder tally;
    private final long originNanos;
    private final long durationNanos;
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private final Runnable wake;
    private @Nullable ScheduledFuture<?> timer;
    private long sweepAt;
    private long cpuNanos;
    private long connectionsOpened;
    private volatile @Nullable Long p99Micros;

    Pacer(
            ContextInternal loop,
            List<RequestSender> lanes,
            List<ConnectionPool> pools,
            LatencyRecorder tally,
            long originNanos,
            long durationNanos) {
        this.loop = loop;
        this.lanes = lanes;
        this.pools = pools;
        this.tally = tally;
        this.originNanos = originNanos;
        this.durationNanos = durationNanos;
        Runnable turn = this::turn;
        this.wake = () -> loop.dispatch(turn);
    }

    void start() {
        loop.runOnContext(started -> {
            for (int i = 0; i < lanes.size(); i++) {
                pools.get(i).serve(lanes.get(i));
            }
            cpuNanos = -threadCpuNanos();
            connectionsOpened = -opened();
            turn();
        });
    }

    /** Ends the stretch early, with the cause that anyone who asks for its progress or report will get. */
    void abort(Throwable cause) {
        done.completeExceptionally(cause);
        loop.runOnContext(aborted -> {
            if (timer != null) {
                timer.cancel(false);
            }
        });
    }

    /** For any thread. Throws what broke the stretch, if anything did. */
    LoadProgress progress() {
        if (done.isCompletedExceptionally()) {
            done.join();
        }
        return new LoadProgress(done.isDone(), p99Micros);
    }

    /** For any thread but the loop; waits until every request has ended. */
    LoadReport report(String transport) {
        done.join();
        return tally.report(connectionsOpened, cpuNanos, transport);
    }

    private void turn() {
        if (done.isDone()) {
            return;
        }
        long next = Schedule.END;
        for (RequestSender lane : lanes) {
            next = Math.min(next, lane.tick());
        }
        long now = System.nanoTime() - originNanos;
        if (now >= sweepAt) {
            sweepAt = now + SWEEP_NANOS;
            if (sweep() == Schedule.END && now >= durationNanos) {
                lanes.forEach(RequestSender::finish);
                cpuNanos += threadCpuNanos();
                connectionsOpened += opened();
                done.complete(null);
                return;
            }
        }
        // Netty's own timer, since Vert.x's rounds to the millisecond.
        timer = loop.nettyEventLoop()
                .schedule(wake, Math.min(next, sweepAt) + originNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    private long sweep() {
        long oldest = Schedule.END;
        for (RequestSender lane : lanes) {
            oldest = Math.min(oldest, lane.expire());
        }
        if (tally.sealBefore(oldest)) {
            p99Micros = tally.p99Micros();
        }
        return oldest;
    }

    private long opened() {
        return pools.stream().mapToLong(ConnectionPool::opened).sum();
    }

    private static long threadCpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
}

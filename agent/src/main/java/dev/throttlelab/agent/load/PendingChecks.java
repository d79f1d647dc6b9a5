package dev.throttlelab.agent.load;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.ResponseCheck;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * One sender's responses that have arrived and wait for their checks. The checks run on other threads, so their time
 * delays neither the request's own end nor any other request. Only the sender's event loop may use it.
 */
final class PendingChecks {
    private static final Executor WORKERS =
            Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors(), Threads.daemons("checks"));

    /** A response that has waited this long is given up, so that a backlog cannot outlast its trial. */
    private static final long MAX_WAIT_NANOS = 5_000_000_000L;

    private static final String OVERLOADED = "not checked, since the driver could not keep up";

    private record Pending(ScheduledRequest request, long endNanos, CompletableFuture<Optional<String>> miss) {}

    private final Deque<Pending> pending = new ArrayDeque<>();
    private final LatencyRecorder recorder;

    PendingChecks(LatencyRecorder recorder) {
        this.recorder = recorder;
    }

    /** Takes the response over, and closes it. */
    void add(ScheduledRequest request, long endNanos, ResponseChecker checker, ReceivedResponse response) {
        long queuedNanos = System.nanoTime();
        Supplier<Optional<String>> check = () -> {
            try (response) {
                return response.isOutOfRoom() || System.nanoTime() - queuedNanos > MAX_WAIT_NANOS
                        ? Optional.of(OVERLOADED)
                        : checker.firstMiss(response, request.index);
            }
        };
        pending.add(new Pending(request, endNanos, CompletableFuture.supplyAsync(check, WORKERS)));
    }

    /** Records the requests whose checks have ended, and returns the due time of the oldest of the others. */
    long recordFinished() {
        while (!pending.isEmpty() && pending.getFirst().miss().isDone()) {
            Pending done = pending.removeFirst();
            String miss = done.miss().join().orElse(null);
            if (miss == null) {
                recorder.ok(done.request(), done.endNanos());
            } else {
                recorder.failed(done.request(), done.endNanos(), ResponseCheck.FAILURE_PREFIX + miss);
            }
            if (OVERLOADED.equals(miss)) {
                recorder.ranOutOf("time or memory to check responses");
            }
        }
        long oldest = Schedule.END;
        for (Pending each : pending) {
            oldest = Math.min(oldest, each.request().dueNanos);
        }
        return oldest;
    }
}

package dev.throttlelab.agent.load;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.ResponseCheck;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One sender's responses that have arrived and wait for their checks and captures. These run on other threads, so their
 * time delays neither the request's own end nor any other request. Only the sender's event loop may use it.
 */
final class PendingChecks {
    private static final Executor WORKERS =
            Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors(), Threads.daemons("checks"));

    /** A response that has waited this long is given up, so that a backlog cannot outlast its trial. */
    private static final long MAX_WAIT_NANOS = 5_000_000_000L;

    private static final String OVERLOADED =
            ResponseCheck.FAILURE_PREFIX + "not checked, since the driver could not keep up";

    /** {@code failure} is its kind, and null for a success. */
    private record Verdict(
            ScheduledRequest request,
            long endNanos,
            @Nullable String failure,
            Map<String, String> captured) {}

    private final Set<ScheduledRequest> pending = new HashSet<>();
    private final Queue<CompletableFuture<Verdict>> finished = new ConcurrentLinkedQueue<>();
    private final RequestQueue queue;
    private final LongSupplier clock;
    private final Runnable stepFinished;

    /** Another thread runs {@code stepFinished}, since a journey's next step cannot wait for the loop to look. */
    PendingChecks(RequestQueue queue, LongSupplier clock, Runnable stepFinished) {
        this.queue = queue;
        this.clock = clock;
        this.stepFinished = stepFinished;
    }

    /** Takes the response over, and closes it. */
    @SuppressWarnings("FutureReturnValueIgnored") // The loop joins the verdict, and so meets any failure.
    void add(ScheduledRequest request, long endNanos, ReceivedResponse response) {
        if (request.journey != null
                && response.isSmall()
                && !request.factory.captures().hasPattern()) {
            // Reading this takes the loop less time than waking another thread would.
            record(judge(request, endNanos, response));
            return;
        }
        pending.add(request);
        var verdict = CompletableFuture.supplyAsync(() -> judge(request, endNanos, response), WORKERS);
        verdict.whenComplete((done, bug) -> {
            finished.add(verdict);
            if (request.journey != null) {
                stepFinished.run();
            }
        });
    }

    /** Records the requests whose checks have ended. */
    void recordFinished() {
        for (var done = finished.poll(); done != null; done = finished.poll()) {
            Verdict verdict = done.join();
            pending.remove(verdict.request());
            record(verdict);
        }
    }

    long oldestDueNanos() {
        long oldest = Schedule.END;
        for (ScheduledRequest request : pending) {
            oldest = Math.min(oldest, request.dueNanos);
        }
        return oldest;
    }

    private Verdict judge(ScheduledRequest request, long endNanos, ReceivedResponse response) {
        try (response) {
            Optional<String> failure = response.isOutOfRoom() || clock.getAsLong() - endNanos > MAX_WAIT_NANOS
                    ? Optional.of(OVERLOADED)
                    : request.factory
                            .checker()
                            .firstMiss(response, request.scope)
                            .map(label -> ResponseCheck.FAILURE_PREFIX + label);
            Map<String, String> captured = failure.isPresent() || request.journey == null
                    ? Map.of()
                    : request.factory.captures().from(response, request.journey.target());
            return new Verdict(request, endNanos, failure.orElse(null), captured);
        } catch (Captures.Miss miss) {
            return new Verdict(request, endNanos, miss.kind, Map.of());
        }
    }

    private void record(Verdict verdict) {
        String failure = verdict.failure();
        if (failure == null) {
            queue.ok(verdict.request(), verdict.endNanos(), clock.getAsLong(), verdict.captured());
        } else {
            queue.failed(verdict.request(), verdict.endNanos(), failure);
        }
        if (OVERLOADED.equals(failure)) {
            queue.recorder.ranOutOf("time or memory to check responses");
        }
    }
}

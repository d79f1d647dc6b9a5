package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Threads;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import java.util.function.ToDoubleFunction;

/** Threads that are created before the measurement, and all begin their work at the same instant. They run once. */
final class WorkerGroup {
    private final CompletableFuture<Long> start = new CompletableFuture<>();
    private final List<CompletableFuture<WorkerResult>> workers = new ArrayList<>();

    /** The work receives the start time, and returns its iterations. */
    WorkerGroup(int threads, LongUnaryOperator work) {
        for (int i = 1; i <= threads; i++) {
            workers.add(Threads.call("worker-" + i, () -> {
                long startNanos = start.get();
                return WorkerResult.from(startNanos, () -> work.applyAsLong(startNanos));
            }));
        }
    }

    List<WorkerResult> run() {
        // A start in the near future lets timers wake everyone. Woken one by one, the first would delay the rest.
        start.complete(System.nanoTime() + 5_000_000 + 100_000L * workers.size());
        return workers.stream().map(CompletableFuture::join).toList();
    }

    static WorkerResult total(List<WorkerResult> results) {
        return results.stream().reduce(WorkerResult::plus).orElseThrow();
    }

    static Map<String, Double> byThread(List<WorkerResult> results, ToDoubleFunction<WorkerResult> figure) {
        Map<String, Double> bars = new LinkedHashMap<>();
        results.forEach(result -> bars.put("thread " + (bars.size() + 1), figure.applyAsDouble(result)));
        return bars;
    }
}

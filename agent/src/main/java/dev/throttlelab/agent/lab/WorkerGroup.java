package dev.throttlelab.agent.lab;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.LongUnaryOperator;
import java.util.function.ToDoubleFunction;

/** Threads that are made ahead of the measurement and begin their work at the same instant, once. */
final class WorkerGroup {
    private final CompletableFuture<Long> start = new CompletableFuture<>();
    private final List<Future<WorkerResult>> members = new ArrayList<>();

    /** The work is given the instant of the start, and returns its iterations. */
    WorkerGroup(int threads, LongUnaryOperator work) {
        for (int i = 1; i <= threads; i++) {
            members.add(LabThreads.start("worker-" + i, () -> {
                long startNanos = start.get();
                return WorkerResult.from(startNanos, () -> work.applyAsLong(startNanos));
            }));
        }
    }

    List<WorkerResult> run() throws InterruptedException, ExecutionException {
        // A start in the near future lets timers wake everyone. Woken one by one, the first would delay the rest.
        start.complete(System.nanoTime() + 5_000_000 + 100_000L * members.size());
        List<WorkerResult> shifts = new ArrayList<>();
        for (Future<WorkerResult> member : members) {
            shifts.add(member.get());
        }
        return shifts;
    }

    static WorkerResult total(List<WorkerResult> shifts) {
        return shifts.stream().reduce(WorkerResult::plus).orElseThrow();
    }

    static Map<String, Double> byThread(List<WorkerResult> shifts, ToDoubleFunction<WorkerResult> figure) {
        Map<String, Double> bars = new LinkedHashMap<>();
        shifts.forEach(shift -> bars.put("thread " + (bars.size() + 1), figure.applyAsDouble(shift)));
        return bars;
    }
}

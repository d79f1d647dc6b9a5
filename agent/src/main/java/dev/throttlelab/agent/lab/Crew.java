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
final class Crew {
    private final CompletableFuture<Long> start = new CompletableFuture<>();
    private final List<Future<Shift>> members = new ArrayList<>();

    /** The work is given the instant of the start, and returns its iterations. */
    Crew(int threads, LongUnaryOperator work) {
        for (int i = 1; i <= threads; i++) {
            members.add(LabThreads.start("worker-" + i, () -> {
                long startNanos = start.get();
                return Shift.from(startNanos, () -> work.applyAsLong(startNanos));
            }));
        }
    }

    List<Shift> run() throws InterruptedException, ExecutionException {
        // A start in the near future lets timers wake everyone. Woken one by one, the first would delay the rest.
        start.complete(System.nanoTime() + 5_000_000 + 100_000L * members.size());
        List<Shift> shifts = new ArrayList<>();
        for (Future<Shift> member : members) {
            shifts.add(member.get());
        }
        return shifts;
    }

    static Shift total(List<Shift> shifts) {
        return shifts.stream().reduce(Shift::plus).orElseThrow();
    }

    static Map<String, Double> byThread(List<Shift> shifts, ToDoubleFunction<Shift> figure) {
        Map<String, Double> bars = new LinkedHashMap<>();
        shifts.forEach(shift -> bars.put("thread " + (bars.size() + 1), figure.applyAsDouble(shift)));
        return bars;
    }
}

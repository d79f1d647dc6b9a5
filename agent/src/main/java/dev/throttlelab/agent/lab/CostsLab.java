package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabNumbers.number;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.protocol.LabOutcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.DoubleSupplier;

/** What do a call, a system call, a context switch and a page fault cost here? */
final class CostsLab implements Lab {
    /** An operation, and the range in nanoseconds that is commonly quoted for it. */
    private record Cost(String figure, String label, double low, double high, DoubleSupplier sample) {}

    private static final String HEADLINE = "getpid_ns";

    private static final Cost MAJOR_FAULT =
            new Cost("major_fault_ns", "major page fault", 100_000, 100_000, Microbenchmarks::majorFault);

    private static final List<Cost> COSTS = List.of(
            new Cost("function_call_ns", "function call", 1, 1, Microbenchmarks::functionCall),
            new Cost("clock_read_ns", "clock read", 20, 20, Microbenchmarks::clockRead),
            new Cost(HEADLINE, "getpid", 100, 500, Microbenchmarks::getpid),
            new Cost("sched_yield_ns", "yield alone", 150, 150, Microbenchmarks::yieldAlone),
            new Cost("sched_yield_contended_ns", "contended yield", 1_000, 5_000, Microbenchmarks::yieldContended),
            new Cost("thread_switch_ns", "thread switch", 1_000, 5_000, Microbenchmarks::threadSwitch),
            new Cost("minor_fault_ns", "minor page fault", 500, 1_000, Microbenchmarks::minorFault),
            MAJOR_FAULT);

    /** The quoted figures are orders of magnitude, so only a miss by more than this factor is a finding. */
    private static final int TOLERANCE = 3;

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) throws Exception {
        // A major fault is all kernel and device: it needs no JIT, and each sample syncs a file.
        List<Cost> compiled =
                COSTS.stream().filter(cost -> !cost.equals(MAJOR_FAULT)).toList();
        onOneCpu(() -> {
            MicroTimer.warmUp(() ->
                    compiled.forEach(cost -> BusyWork.keep((long) cost.sample().getAsDouble())));
            return compiled;
        });
        return () -> onOneCpu(() -> {
            Map<String, Double> nanos = new HashMap<>();
            COSTS.forEach(cost -> nanos.put(cost.figure(), MicroTimer.median(cost.sample())));
            return outcome(nanos, MicroTimer.median(Microbenchmarks::bridge), Libc.ioUringRefusal());
        });
    }

    private static <T> T onOneCpu(Callable<T> task) throws InterruptedException, ExecutionException {
        return Threads.call("costs", () -> {
                    Libc.pinToOneCpu();
                    return task.call();
                })
                .get();
    }

    static LabOutcome outcome(Map<String, Double> measured, double bridgeNanos, Optional<String> ioUringRefusal) {
        LabOutcomeBuilder builder = new LabOutcomeBuilder();
        Map<String, Double> bars = new LinkedHashMap<>();
        List<String> outliers = new ArrayList<>();
        List<String> absent = new ArrayList<>();
        for (Cost cost : COSTS) {
            double nanos = measured.getOrDefault(cost.figure(), Double.NaN);
            if (nanos > 0) {
                builder.figure(cost.figure(), nanos);
                bars.put(cost.label(), nanos);
                if (nanos > cost.high() * TOLERANCE || nanos < cost.low() / TOLERANCE) {
                    double nearest = nanos > cost.high() ? cost.high() : cost.low();
                    outliers.add("%s (%s ns against %s)".formatted(cost.label(), number(nanos), number(nearest)));
                }
            } else {
                absent.add(cost.label());
                builder.missing(
                        cost.figure(),
                        Double.isNaN(nanos)
                                ? "the kernel counted no such faults, as for a file on tmpfs"
                                : "lost in the noise of the overhead that is subtracted from it");
            }
        }
        // A separate series, since beside a major fault every other bar would be too short to see.
        Double major = bars.remove(MAJOR_FAULT.label());
        builder.series("cost in memory", "ns", bars);
        if (major != null) {
            builder.series("cost from storage", "ns", Map.of(MAJOR_FAULT.label(), major));
        }
        String finding = "A system call costs " + number(measured.getOrDefault(HEADLINE, 0.0)) + " ns here"
                + ", and every cost is within " + TOLERANCE + " times its usual figure"
                + (outliers.isEmpty() ? "" : " except " + String.join(", ", outliers))
                + (absent.isEmpty() ? "" : "; not measured: " + String.join(", ", absent))
                + "; io_uring is " + (ioUringRefusal.isEmpty() ? "allowed." : "not allowed.");
        return builder.figure("bridge_ns", bridgeNanos)
                .fact(
                        "io_uring",
                        ioUringRefusal.map(why -> "not allowed: " + why).orElse("allowed"))
                .lowerIsBetter(HEADLINE, finding);
    }
}

package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabNumbers.count;
import static dev.throttlelab.agent.lab.LabNumbers.number;
import static dev.throttlelab.agent.lab.LabNumbers.relativeTo;

import dev.throttlelab.api.lab.LabSetting;
import dev.throttlelab.api.protocol.LabOutcome;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** What does it cost to run more threads than there are cores, when each has the same work to do? */
final class FixedWorkLab implements Lab {

    /** Per thread; about 200 ms of work. */
    private static final long ITERATIONS = 100_000_000;

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) {
        CpuAllowance allowance = CpuAllowance.ofSelf();
        int threads = LabSetting.FIXED_WORK_THREADS.threadCount(
                settings, allowance.cpuset().size());
        BusyWork.warmUp();
        long aloneNanos = WorkerResult.from(System.nanoTime(), () -> BusyWork.exactly(ITERATIONS))
                .cpuNanos();
        WorkerGroup workers = new WorkerGroup(threads, start -> BusyWork.exactly(ITERATIONS));
        return () -> outcome(workers.run(), aloneNanos, allowance);
    }

    static LabOutcome outcome(List<WorkerResult> results, long aloneNanos, CpuAllowance allowance) {
        WorkerResult total = WorkerGroup.total(results);
        double cpus = allowance.cpusFor(results.size());
        double voluntary = (double) total.voluntarySwitches();
        double involuntary = (double) total.involuntarySwitches();
        double aloneMillis = aloneNanos / 1e6;
        double elapsedMillis = total.elapsedNanos() / 1e6;
        double expectedMillis = aloneMillis * results.size() / cpus;
        String finding = "%s with %s ms of work each took %s ms, "
                        .formatted(count(results.size(), "thread"), number(aloneMillis), number(elapsedMillis))
                + "%s the %s ms that the work takes on %s if switching is free, "
                        .formatted(
                                relativeTo(elapsedMillis, expectedMillis), number(expectedMillis), count(cpus, "CPU"))
                + "with %s involuntary and %s voluntary switches.".formatted(number(involuntary), number(voluntary));
        return new LabOutcomeBuilder()
                .figure("elapsed_ms", elapsedMillis, expectedMillis)
                .figure("voluntary_switches", voluntary, 0)
                .figure("involuntary_switches", involuntary)
                .figure("cpu_ms", total.cpuNanos() / 1e6, aloneMillis * results.size())
                .figure("threads", results.size())
                .series("finish by thread", "ms", WorkerGroup.byThread(results, result -> result.elapsedNanos() / 1e6))
                .lowerIsBetter("elapsed_ms", finding);
    }
}

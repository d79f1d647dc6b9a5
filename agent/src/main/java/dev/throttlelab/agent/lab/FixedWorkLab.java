package dev.throttlelab.agent.lab;

import dev.throttlelab.api.lab.LabSettings;
import dev.throttlelab.api.protocol.LabOutcome;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** What does it cost to run more threads than there are cores, when each has the same work to do? */
final class FixedWorkLab implements Lab {

    /** For each thread: a fifth of a second or so. */
    private static final long ITERATIONS = 100_000_000;

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) {
        CpuAllowance allowance = CpuAllowance.ofSelf();
        int threads = LabSettings.threadCount(
                settings, LabSettings.FIXED_WORK_THREADS, allowance.cpuset().size());
        BusyWork.warmUp();
        long aloneNanos = WorkerResult.from(System.nanoTime(), () -> BusyWork.exactly(ITERATIONS))
                .cpuNanos();
        WorkerGroup crew = new WorkerGroup(threads, start -> BusyWork.exactly(ITERATIONS));
        return () -> outcome(crew.run(), aloneNanos, allowance);
    }

    static LabOutcome outcome(List<WorkerResult> shifts, long aloneNanos, CpuAllowance allowance) {
        WorkerResult total = WorkerGroup.total(shifts);
        double cpus = allowance.cpusFor(shifts.size());
        double aloneMillis = aloneNanos / 1e6;
        double elapsedMillis = total.elapsedNanos() / 1e6;
        double expectedMillis = aloneMillis * shifts.size() / cpus;
        return new LabOutcomeBuilder()
                .figure("elapsed_ms", elapsedMillis, expectedMillis)
                .figure("voluntary_switches", (double) total.voluntarySwitches(), 0)
                .figure("involuntary_switches", (double) total.involuntarySwitches())
                .figure("cpu_ms", total.cpuNanos() / 1e6, aloneMillis * shifts.size())
                .figure("threads", shifts.size())
                .series("finish by thread", "ms", WorkerGroup.byThread(shifts, shift -> shift.elapsedNanos() / 1e6))
                .lowerIsBetter(
                        "elapsed_ms",
                        ("%s with %s ms of work each took %s ms, %s the %s ms that the work takes on %s if switching is"
                                        + " free, with %s involuntary and %s voluntary switches.")
                                .formatted(
                                        LabNumbers.count(shifts.size(), "thread"),
                                        LabNumbers.number(aloneMillis),
                                        LabNumbers.number(elapsedMillis),
                                        LabNumbers.beside(elapsedMillis, expectedMillis),
                                        LabNumbers.number(expectedMillis),
                                        LabNumbers.count(cpus, "CPU"),
                                        LabNumbers.number((double) total.involuntarySwitches()),
                                        LabNumbers.number((double) total.voluntarySwitches())));
    }
}

package dev.throttlelab.agent.lab;

import dev.throttlelab.api.lab.LabSettings;
import dev.throttlelab.api.protocol.LabOutcome;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.Callable;

/** How does the scheduler share the CPU among threads that never block? */
final class SpinLab implements Lab {

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) {
        CpuAllowance allowance = CpuAllowance.ofSelf();
        int threads = LabSettings.threadCount(
                settings, LabSettings.SPIN_THREADS, allowance.cpuset().size());
        long durationNanos = LabSettings.number(settings, LabSettings.DURATION);
        BusyWork.warmUp();
        WorkerGroup crew = new WorkerGroup(threads, start -> BusyWork.until(start + durationNanos));
        return () -> outcome(crew.run(), durationNanos, allowance);
    }

    static LabOutcome outcome(List<WorkerResult> shifts, long durationNanos, CpuAllowance allowance) {
        WorkerResult total = WorkerGroup.total(shifts);
        double cpuMillis = total.cpuNanos() / 1e6;
        double expectedMillis = durationNanos / 1e6 * allowance.cpusFor(shifts.size());
        double switches = (double) (total.voluntarySwitches() + total.involuntarySwitches());
        // Each switch ends a slice, and so does each thread's finish.
        double sliceMillis = cpuMillis / (switches + shifts.size());
        LongSummaryStatistics work =
                shifts.stream().mapToLong(WorkerResult::iterations).summaryStatistics();
        double imbalance = Math.max(work.getMax() / work.getAverage() - 1, 1 - work.getMin() / work.getAverage());
        return new LabOutcomeBuilder()
                .figure("iterations", (double) total.iterations())
                .figure("voluntary_switches", (double) total.voluntarySwitches(), 0)
                .figure("involuntary_switches", (double) total.involuntarySwitches())
                .figure("mean_slice_ms", sliceMillis)
                .figure("cpu_ms", cpuMillis, expectedMillis)
                .figure("imbalance_percent", imbalance * 100, 0)
                .figure("threads", shifts.size())
                .series("iterations by thread", "iterations", WorkerGroup.byThread(shifts, shift ->
                        (double) shift.iterations()))
                .series("involuntary switches by thread", "switches", WorkerGroup.byThread(shifts, shift ->
                        (double) shift.involuntarySwitches()))
                .series("voluntary switches by thread", "switches", WorkerGroup.byThread(shifts, shift ->
                        (double) shift.voluntarySwitches()))
                .higherIsBetter(
                        "iterations",
                        ("%s got %s ms of CPU, %s the %s ms that the limits allow, in slices of %s ms; no thread's work"
                                        + " was more than %s from an equal share, and voluntary switches were %s of %s,"
                                        + " where theory expects none.")
                                .formatted(
                                        LabNumbers.count(shifts.size(), "spinning thread"),
                                        LabNumbers.number(cpuMillis),
                                        LabNumbers.beside(cpuMillis, expectedMillis),
                                        LabNumbers.number(expectedMillis),
                                        LabNumbers.number(sliceMillis),
                                        LabNumbers.percent(imbalance),
                                        LabNumbers.number((double) total.voluntarySwitches()),
                                        LabNumbers.number(switches)));
    }
}

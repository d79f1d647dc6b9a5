package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabNumbers.count;
import static dev.throttlelab.agent.lab.LabNumbers.number;
import static dev.throttlelab.agent.lab.LabNumbers.percent;
import static dev.throttlelab.agent.lab.LabNumbers.relativeTo;
import static dev.throttlelab.agent.lab.WorkerGroup.byThread;

import dev.throttlelab.api.lab.LabSetting;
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
        int threads =
                LabSetting.SPIN_THREADS.threadCount(settings, allowance.cpuset().size());
        long durationNanos = LabSetting.DURATION.number(settings);
        BusyWork.warmUp();
        WorkerGroup workers = new WorkerGroup(threads, start -> BusyWork.until(start + durationNanos));
        return () -> outcome(workers.run(), durationNanos, allowance);
    }

    static LabOutcome outcome(List<WorkerResult> results, long durationNanos, CpuAllowance allowance) {
        WorkerResult total = WorkerGroup.total(results);
        double cpuMillis = total.cpuNanos() / 1e6;
        double expectedMillis = durationNanos / 1e6 * allowance.cpusFor(results.size());
        double switches = (double) (total.voluntarySwitches() + total.involuntarySwitches());
        // Each switch ends a slice, and so does each thread's finish.
        double sliceMillis = cpuMillis / (switches + results.size());
        LongSummaryStatistics work =
                results.stream().mapToLong(WorkerResult::iterations).summaryStatistics();
        double imbalance = Math.max(work.getMax() / work.getAverage() - 1, 1 - work.getMin() / work.getAverage());
        String finding = "%s got %s ms of CPU, ".formatted(count(results.size(), "spinning thread"), number(cpuMillis))
                + "%s the %s ms that the limits allow, in slices of %s ms; "
                        .formatted(relativeTo(cpuMillis, expectedMillis), number(expectedMillis), number(sliceMillis))
                + "no thread's work was more than %s from an equal share, ".formatted(percent(imbalance))
                + "and voluntary switches were %s of %s, where theory expects none."
                        .formatted(number((double) total.voluntarySwitches()), number(switches));
        return new LabOutcomeBuilder()
                .figure("iterations", (double) total.iterations())
                .figure("voluntary_switches", (double) total.voluntarySwitches(), 0)
                .figure("involuntary_switches", (double) total.involuntarySwitches())
                .figure("mean_slice_ms", sliceMillis)
                .figure("cpu_ms", cpuMillis, expectedMillis)
                .figure("imbalance_percent", imbalance * 100, 0)
                .figure("threads", results.size())
                .series("iterations by thread", "iterations", byThread(results, WorkerResult::iterations))
                .series(
                        "involuntary switches by thread",
                        "switches",
                        byThread(results, WorkerResult::involuntarySwitches))
                .series("voluntary switches by thread", "switches", byThread(results, WorkerResult::voluntarySwitches))
                .higherIsBetter("iterations", finding);
    }
}

package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.wire.LabOutcome;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.Callable;

/** How does the scheduler share the CPU among threads that never block? */
final class Spin implements Lab {
    private static final LabSetting THREADS = Settings.threads("4");

    @Override
    public String kind() {
        return "spin";
    }

    @Override
    public List<LabSetting> settings() {
        return List.of(THREADS, Settings.DURATION);
    }

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) {
        Allowance allowance = Allowance.ofSelf();
        int threads = Settings.threadCount(settings, THREADS, allowance.cpuset().size());
        long durationNanos = Settings.number(settings, Settings.DURATION);
        Work.warmUp();
        Crew crew = new Crew(threads, start -> Work.until(start + durationNanos));
        return () -> outcome(crew.run(), durationNanos, allowance);
    }

    static LabOutcome outcome(List<Shift> shifts, long durationNanos, Allowance allowance) {
        Shift total = Crew.total(shifts);
        double cpuMillis = total.cpuNanos() / 1e6;
        double expectedMillis = durationNanos / 1e6 * allowance.cpusFor(shifts.size());
        double switches = (double) (total.voluntarySwitches() + total.involuntarySwitches());
        // Each switch ends a slice, and so does each thread's finish.
        double sliceMillis = cpuMillis / (switches + shifts.size());
        LongSummaryStatistics work =
                shifts.stream().mapToLong(Shift::iterations).summaryStatistics();
        double imbalance = Math.max(work.getMax() / work.getAverage() - 1, 1 - work.getMin() / work.getAverage());
        return new Notebook()
                .figure("iterations", (double) total.iterations())
                .figure("voluntary_switches", (double) total.voluntarySwitches(), 0)
                .figure("involuntary_switches", (double) total.involuntarySwitches())
                .figure("mean_slice_ms", sliceMillis)
                .figure("cpu_ms", cpuMillis, expectedMillis)
                .figure("imbalance_percent", imbalance * 100, 0)
                .figure("threads", shifts.size())
                .series("iterations by thread", "iterations", Crew.byThread(shifts, shift ->
                        (double) shift.iterations()))
                .series("involuntary switches by thread", "switches", Crew.byThread(shifts, shift ->
                        (double) shift.involuntarySwitches()))
                .series("voluntary switches by thread", "switches", Crew.byThread(shifts, shift ->
                        (double) shift.voluntarySwitches()))
                .higherIsBetter(
                        "iterations",
                        ("%s got %s ms of CPU, %s the %s ms that the limits allow, in slices of %s ms; no thread's work"
                                        + " was more than %s from an equal share, and voluntary switches were %s of %s,"
                                        + " where theory expects none.")
                                .formatted(
                                        Words.count(shifts.size(), "spinning thread"),
                                        Words.number(cpuMillis),
                                        Words.beside(cpuMillis, expectedMillis),
                                        Words.number(expectedMillis),
                                        Words.number(sliceMillis),
                                        Words.percent(imbalance),
                                        Words.number((double) total.voluntarySwitches()),
                                        Words.number(switches)));
    }
}

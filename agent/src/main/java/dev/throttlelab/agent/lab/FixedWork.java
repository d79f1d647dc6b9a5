package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.wire.LabOutcome;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** What does it cost to run more threads than there are cores, when each has the same work to do? */
final class FixedWork implements Lab {
    private static final LabSetting THREADS = Settings.threads("2x");

    /** For each thread: a fifth of a second or so. */
    private static final long ITERATIONS = 100_000_000;

    @Override
    public String kind() {
        return "fixed-work";
    }

    @Override
    public List<LabSetting> settings() {
        return List.of(THREADS);
    }

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) {
        Allowance allowance = Allowance.ofSelf();
        int threads = Settings.threadCount(settings, THREADS, allowance.cpuset().size());
        Work.warmUp();
        long aloneNanos =
                Shift.from(System.nanoTime(), () -> Work.exactly(ITERATIONS)).cpuNanos();
        Crew crew = new Crew(threads, start -> Work.exactly(ITERATIONS));
        return () -> outcome(crew.run(), aloneNanos, allowance);
    }

    static LabOutcome outcome(List<Shift> shifts, long aloneNanos, Allowance allowance) {
        Shift total = Crew.total(shifts);
        double cpus = allowance.cpusFor(shifts.size());
        double aloneMillis = aloneNanos / 1e6;
        double elapsedMillis = total.elapsedNanos() / 1e6;
        double expectedMillis = aloneMillis * shifts.size() / cpus;
        return new Notebook()
                .figure("elapsed_ms", elapsedMillis, expectedMillis)
                .figure("voluntary_switches", (double) total.voluntarySwitches(), 0)
                .figure("involuntary_switches", (double) total.involuntarySwitches())
                .figure("cpu_ms", total.cpuNanos() / 1e6, aloneMillis * shifts.size())
                .figure("threads", shifts.size())
                .series("finish by thread", "ms", Crew.byThread(shifts, shift -> shift.elapsedNanos() / 1e6))
                .lowerIsBetter(
                        "elapsed_ms",
                        ("%s with %s ms of work each took %s ms, %s the %s ms that the work takes on %s if switching is"
                                        + " free, with %s involuntary and %s voluntary switches.")
                                .formatted(
                                        Words.count(shifts.size(), "thread"),
                                        Words.number(aloneMillis),
                                        Words.number(elapsedMillis),
                                        Words.beside(elapsedMillis, expectedMillis),
                                        Words.number(expectedMillis),
                                        Words.count(cpus, "CPU"),
                                        Words.number((double) total.involuntarySwitches()),
                                        Words.number((double) total.voluntarySwitches())));
    }
}

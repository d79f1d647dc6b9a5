package dev.throttlelab.analysis.trial;

import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A queue that grew through a window. Latency then depends on the window's length, and any bound on it would be broken by
 * a longer one.
 *
 * @param earlyMs the median latency in the window's first third
 * @param lateMs the same in its last third
 * @param overloaded whether the window's requests needed the whole quota
 */
public record Backlog(double earlyMs, double lateMs, boolean overloaded) {
    /** When the work offered exceeded the quota, this much of a rise shows that requests did the waiting. */
    private static final double OVERLOADED_RISE = 1.25;

    private static final double OVERLOADED_RISE_MS = 5;

    /** Otherwise each third must be slower than the one before by more than a busy spell would make it. */
    private static final double STEP_MS = 100;

    /** The latency that each second of the window must add, as a share of that second. */
    private static final double MIN_SLOPE = 0.01;

    /** The last third may hold this much more load than the first before a rise is put down to the load. */
    private static final double SAME_LOAD = 1.25;

    /** The backlog of the worst trial, if it grew in at least half of them. */
    public static Optional<Backlog> of(List<Measurement> measurements) {
        List<Backlog> growing =
                measurements.stream().flatMap(each -> of(each).stream()).toList();
        return 2 * growing.size() < measurements.size()
                ? Optional.empty()
                : growing.stream().max(Comparator.comparingDouble(Backlog::lateMs));
    }

    public static Optional<Backlog> of(Measurement measured) {
        int third = (int) (measured.windowNanos() / 3_000_000_000L);
        Latencies all = TrialLatencies.measured(List.of(measured)).successes();
        boolean overloaded = measured.probes().stream().anyMatch(probe -> isOverloaded(probe, measured.windowNanos()));
        if (third == 0 || all.count() == 0 || (!overloaded && all.percentileMs(90) < 2 * STEP_MS)) {
            return Optional.empty();
        }
        List<Latencies> thirds =
                TrialLatencies.bySteps(measured, third).stream().limit(3).toList();
        if (thirds.size() < 3 || thirds.stream().anyMatch(each -> each.okCount() == 0)) {
            return Optional.empty();
        }
        double[] ms = thirds.stream()
                .mapToDouble(each -> each.successes().percentileMs(50))
                .toArray();
        boolean sameLoad = thirds.get(2).count() <= SAME_LOAD * thirds.get(0).count();
        boolean growing = overloaded
                ? ms[2] > OVERLOADED_RISE * ms[0] + OVERLOADED_RISE_MS
                : sameLoad && Math.min(ms[1] - ms[0], ms[2] - ms[1]) > Math.max(STEP_MS, MIN_SLOPE * third * 1000);
        return growing ? Optional.of(new Backlog(ms[0], ms[2], overloaded)) : Optional.empty();
    }

    /** Whether the window's requests needed all the CPU time that its quota gave. Short of that, even a long queue stops growing. */
    private static boolean isOverloaded(ProbeResult probe, long windowNanos) {
        Double quota = probe.limits().quotaCpus();
        return quota != null && probe.neededNanos() >= quota * windowNanos;
    }
}

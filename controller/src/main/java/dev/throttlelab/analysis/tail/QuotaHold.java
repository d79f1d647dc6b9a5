package dev.throttlelab.analysis.tail;

import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Tail;
import java.util.List;

/**
 * Tells whether a target was held at its quota, period after period. Its requests then spend nearly all their time in a
 * backlog, and a small error in dividing that time outweighs their own work. So an estimate of p99 without the limit
 * needs the support of the CPU time that was used.
 */
record QuotaHold(List<Measurement> measurements, double quotaUsed) {
    /** A p99 of this many periods is a long backlog. */
    private static final int MIN_PERIODS = 5;

    /** How far an estimate may exceed the p99 of a queue of equal requests that arrive at random. */
    private static final double TOLERANCE = 1.5;

    private static final double MAX_UTILIZATION = 0.9;

    /** Up to this share of the quota, the estimate for the steps of journeys was within 15% in simulation. */
    private static final double BUNCHING_USE = 0.6;

    /** Freezes in fewer than this share of the periods move few steps. */
    private static final double BUNCHING_PERIODS = 0.05;

    /** Whether freezes bunched the later steps of journeys. A replay keeps their due times, so its estimate is then too high. */
    boolean bunchedSteps() {
        return Measurements.hasLaterSteps(measurements)
                && quotaUsed > BUNCHING_USE
                && count(Counter.THROTTLED_PERIODS) > BUNCHING_PERIODS * count(Counter.PERIODS);
    }

    boolean held(Tail.Band slowest, double p99Ms) {
        if (Measurements.probes(measurements).isEmpty()) {
            return false;
        }
        return (CpuDemand.saturates(quotaUsed) && 2 * count(Counter.THROTTLED_PERIODS) > count(Counter.PERIODS))
                || (isLong(p99Ms) && 2 * slowest.unfrozenNanos() < slowest.latencyNanos());
    }

    /** Whether an estimate leaves the limit its part, and behind a long backlog is one that the requests' CPU time can account for. */
    boolean supports(double estimateMs, double p99Ms) {
        double usedNanos = (double) sumOf(Measurements.probes(measurements), ProbeResult::neededNanos);
        double workMs = CpuDemand.perRequestNanos(measurements) / 1e6;
        CpuSet cpuset = limits().cpuset();
        double cpuNanos = (double) Measurements.replicaNanos(measurements) * (cpuset == null ? 1 : cpuset.size());
        double utilization = Math.min(MAX_UTILIZATION, usedNanos / cpuNanos);
        // Kingman's bound: the wait has an exponential tail, with a mean of at most work / (2 (1 - utilization)).
        double queuedMs = workMs * (1 + Math.log(100) / (2 * (1 - utilization)));
        return p99Ms >= TailClassifier.QUOTA_RATIO * estimateMs
                && (!isLong(p99Ms) || estimateMs <= TOLERANCE * queuedMs);
    }

    private boolean isLong(double p99Ms) {
        return p99Ms * 1000 >= MIN_PERIODS * requireNonNullElse(limits().periodMicros(), 100_000L);
    }

    private CgroupLimits limits() {
        return Measurements.probes(measurements).get(0).limits();
    }

    private long count(Counter counter) {
        return sumOf(
                Measurements.probes(measurements),
                probe -> requireNonNullElse(probe.window().get(counter), 0L));
    }
}

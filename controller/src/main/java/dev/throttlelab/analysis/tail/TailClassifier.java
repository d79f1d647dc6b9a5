package dev.throttlelab.analysis.tail;

import static dev.throttlelab.stats.Aggregates.maxOf;
import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.trial.Backlog;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.Stall;
import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Tail;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names the cause of a tail, by the rules in {@code docs/method.md}. A cause is named only when removing it would help. */
public final class TailClassifier {
    /** The quota is the cause when p99 is this many times what it would be without it. */
    public static final double QUOTA_RATIO = 1.5;

    /** Stalls are the cause when they account for this share of the slowest requests' time. */
    public static final double MIN_STALL_SHARE = 1 / 3.0;

    private static final double OVERLOADED = 1.1;
    private static final double NEVER_IDLE = 0.9;
    private static final double MIN_CPU_WAIT_SHARE = 0.25;

    /** Under steal time a CPU can stop for this long, in pauses too short to place. */
    private static final long STEAL_PAUSE_NANOS = 30_000_000;

    private final List<Measurement> measurements;
    private final List<ProbeResult> probes;
    private final double quotaUsed;
    private final Latencies lag;
    private final long usageNanos;

    TailClassifier(List<Measurement> measurements, double quotaUsed) {
        this.measurements = measurements;
        this.probes = Measurements.probes(measurements);
        this.quotaUsed = quotaUsed;
        this.lag = Measurements.lag(Measurements.drivers(measurements));
        this.usageNanos = Measurements.usageNanos(measurements);
    }

    /** Takes the sum of the slowest 1% of some requests, their latencies, their estimated p99 without the limit, and whether the target was held at its quota. */
    TailCause cause(Tail.Band slowest, Latencies latencies, @Nullable Double unlimited, boolean held) {
        double p99 = latencies.percentileMs(99);
        if (latencies.isLowerBound(99)) {
            // Failures say nothing of how long they would have taken, unless they timed out behind a full quota.
            boolean timedOut = slowest.latencyNanos() > 0.5e6 * p99 * slowest.requests();
            return timedOut && CpuDemand.saturates(quotaUsed) ? TailCause.QUOTA : TailCause.UNKNOWN;
        }
        if ((unlimited == null ? wasFrozenAndNeverIdle(slowest) : p99 >= QUOTA_RATIO * unlimited)
                || (held && wasOverloaded())) {
            return TailCause.QUOTA;
        }
        if (isDriver(slowest, p99)) {
            return TailCause.DRIVER;
        }
        if (requireNonNullElse(slowest.stolenNanos(), 0L) >= MIN_STALL_SHARE * slowest.latencyNanos()) {
            return TailCause.CPU_WAIT;
        }
        return held || unlimited == null || slowest.runningNanos() == null
                ? TailCause.UNKNOWN
                : causeWhileUnfrozen(slowest);
    }

    /** The whole window's lag decides only where stalls were not recorded, or were too short to be. */
    private boolean isDriver(Tail.Band slowest, double p99) {
        Long stalled = slowest.driverNanos();
        double lagMs = lag.count() == 0 ? 0 : lag.percentileMs(99);
        return (stalled != null && stalled >= MIN_STALL_SHARE * slowest.latencyNanos())
                || ((stalled == null || lagMs * 1e6 < Stall.MIN_NANOS) && lagMs > 0 && lagMs >= MIN_STALL_SHARE * p99);
    }

    /** Whether the requests needed clearly more than the quota, counting the drain, or their queue grew. */
    private boolean wasOverloaded() {
        return quotaUsed * sumOf(probes, ProbeResult::neededNanos) >= OVERLOADED * usageNanos
                || Backlog.of(measurements).isPresent();
    }

    /** Without an estimate, only requests that were mostly frozen, and otherwise being served, are evidence enough. */
    private static boolean wasFrozenAndNeverIdle(Tail.Band slowest) {
        return slowest.unfrozenNanos() < slowest.latencyNanos() / 3
                && requireNonNullElse(slowest.runningNanos(), -1L) >= NEVER_IDLE * slowest.unfrozenNanos();
    }

    private TailCause causeWhileUnfrozen(Tail.Band slowest) {
        double unfrozen = slowest.unfrozenNanos();
        double perRequest = unfrozen / slowest.requests();
        double running = requireNonNull(slowest.runningNanos()) / unfrozen;
        boolean workedHarder = workedHarder(running, requireNonNull(slowest.usageNanos()) / unfrozen);
        long resolution =
                maxOf(measurements, measured -> requireNonNull(measured.tail()).resolutionNanos());
        if (perRequest < 2 * resolution) {
            // Ticks blur such short requests toward the usual use of CPU, which can hide work but not feign it.
            boolean working = (running >= NEVER_IDLE && workedHarder)
                    || CpuDemand.perRequestNanos(measurements) >= perRequest / 2;
            return working ? TailCause.OWN_WORK : TailCause.UNKNOWN;
        }
        double waiting = requireNonNullElse(slowest.cpuWaitNanos(), 0L) / unfrozen;
        double idle = 1 - running - waiting;
        if (waiting >= Math.max(MIN_CPU_WAIT_SHARE, idle)) {
            return TailCause.CPU_WAIT;
        }
        if (running > idle && workedHarder) {
            return TailCause.OWN_WORK;
        }
        // While one thread runs, another's wait for a CPU does not show in the shares; only the threads' totals tell.
        long threadsWaited = sumOf(probes, ProbeResult::threadsWaitNanos);
        boolean cpuWasFree =
                slowest.cpuWaitNanos() != null && (idle >= running || threadsWaited < MIN_CPU_WAIT_SHARE * usageNanos);
        return cpuWasFree && !machineCouldExplain(slowest, idle >= running ? idle * perRequest : perRequest)
                ? TailCause.WAITING
                : TailCause.UNKNOWN;
    }

    /** The target also looks idle while the driver is stalled, or while the hypervisor has its CPU. */
    private boolean machineCouldExplain(Tail.Band slowest, double waitNanos) {
        Long driver = slowest.driverNanos();
        long stalled = Math.max(requireNonNullElse(driver, 0L), requireNonNullElse(slowest.stolenNanos(), 0L));
        // Without recorded stalls, a lag as long as the wait, anywhere in the window, may have been one.
        boolean lagged = driver == null
                && (lag.countAbove((long) (waitNanos / 2000)) >= slowest.requests()
                        || lag.countAbove((long) (waitNanos / 1000)) > 0);
        return lagged
                || stalled >= waitNanos * slowest.requests() / 2
                || (waitNanos < STEAL_PAUSE_NANOS && Measurements.hasSteal(measurements));
    }

    /**
     * A busy target is running at almost any time, whatever its slow requests do. If they compute, it uses about one CPU
     * more than usual while they are open, or never rests although it has little more to give.
     */
    private boolean workedHarder(double runningShare, double cpusMeanwhile) {
        long unfrozen = Measurements.replicaNanos(measurements)
                - sumOf(
                        probes,
                        probe -> probe.frozen() == null ? 0 : probe.frozen().totalNanos());
        double usual = (double) usageNanos / Math.max(1, unfrozen);
        CpuSet cpuset = probes.get(0).limits().cpuset();
        double headroom = Math.min(1, (usual < 1 ? 1 : cpuset == null ? usual + 1 : cpuset.size()) - usual);
        return (headroom < 0.5 && runningShare >= NEVER_IDLE) || cpusMeanwhile - usual >= Math.max(0.2, 0.4 * headroom);
    }
}

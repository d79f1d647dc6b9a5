package dev.throttlelab.analysis.cell;

import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static dev.throttlelab.stats.Aggregates.maxOf;
import static dev.throttlelab.stats.Aggregates.sumIfKnown;
import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.demand.CpuCosts;
import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.WarmupResult;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the probes' counters into a cell's figures. A sum is null if any of its terms is unknown. */
public final class CpuSummarizer {
    private CpuSummarizer() {}

    /** All replicas together; null without probes. */
    public static @Nullable Cpu total(List<Measurement> measurements) {
        return total(measurements, CpuCosts.NONE);
    }

    /** As above, with the background that these costs give. */
    static @Nullable Cpu total(List<Measurement> measurements, CpuCosts costs) {
        List<ProbeResult> probes = Measurements.probes(measurements);
        double share = CpuDemand.shareOfRequests(measurements);
        double answered = share == 0 ? 0 : CpuDemand.answered(measurements) / share;
        return probes.isEmpty()
                ? null
                : sum(probes, Measurements.replicaNanos(measurements), answered, costs.backgroundCpus());
    }

    /** Each replica alone, when there are several. They take requests in turn, so each had an equal part. */
    static List<Cpu> byReplica(List<Measurement> measurements) {
        int replicas = measurements.stream()
                .mapToInt(measured -> measured.probes().size())
                .min()
                .orElse(0);
        return IntStream.range(0, replicas > 1 ? replicas : 0)
                .mapToObj(replica -> sum(
                        measurements.stream()
                                .map(measured -> measured.probes().get(replica))
                                .toList(),
                        Measurements.windowNanos(measurements),
                        (double) CpuDemand.answered(measurements) / replicas,
                        null))
                .toList();
    }

    /** Usage as a share of what the quota and the available CPUs allowed; 0 when that is unknown. */
    static double utilization(@Nullable Cpu cpu, List<Measurement> measurements) {
        double targetSeconds = Measurements.replicaNanos(measurements) / 1e9;
        if (cpu == null || targetSeconds == 0) {
            return 0;
        }
        String cpuset = cpu.cpuset();
        int cores = cpuset == null ? 0 : CpuSet.parse(cpuset).size();
        return Math.max(
                requireNonNullElse(cpu.quotaUsed(), 0.0),
                cores == 0 ? 0 : cpu.usageMs() / 1000 / targetSeconds / cores);
    }

    static CellSummary.@Nullable Startup startup(List<Measurement> measurements) {
        List<ReplicaResult.Start> ready = Measurements.starts(measurements);
        if (ready.isEmpty()) {
            return null;
        }
        List<Counters> starts = mapNotNull(Measurements.probes(measurements), ProbeResult::startup);
        Counters sum = Counters.sum(starts.stream());
        double slowestMs = NumberFormats.tidy(maxOf(ready, ReplicaResult.Start::readyNanos) / 1e6);
        List<Long> warmups = mapNotNull(measurements, Measurement::autoWarmupNanos);
        List<WarmupResult> auto = mapNotNull(measurements, Measurement::autoWarmup);
        return new CellSummary.Startup(
                NumberFormats.tidy((double) sumOf(ready, ReplicaResult.Start::readyNanos) / ready.size() / 1e6),
                slowestMs,
                StartupProbe.forSlowest(slowestMs),
                ratio(sum.get(Counter.USAGE), 1e6 * starts.size()),
                ratio(sum.get(Counter.PERIODS), starts.size()),
                ratio(sum.get(Counter.THROTTLED_PERIODS), starts.size()),
                ratio(sum.get(Counter.THROTTLED), 1e6 * starts.size()),
                ratio(sumOf(warmups, Long::longValue), 1e6 * warmups.size()),
                ratio(sumOf(auto, WarmupResult::requests), auto.size()),
                auto.stream().anyMatch(WarmupResult::fast),
                !auto.isEmpty() && auto.stream().allMatch(WarmupResult::lifted));
    }

    static @Nullable Long peakMemoryBytes(List<Measurement> measurements) {
        return mapNotNull(Measurements.probes(measurements), ProbeResult::peakMemoryBytes).stream()
                .max(Comparator.naturalOrder())
                .orElse(null);
    }

    static List<CellSummary.ThreadCpu> threads(List<Measurement> measurements) {
        Map<String, Long> nanos = new TreeMap<>();
        Measurements.probes(measurements).stream()
                .flatMap(probe -> probe.threads().stream())
                .filter(thread -> thread.cpuNanos() > 0)
                .forEach(thread -> nanos.merge(thread.name(), thread.cpuNanos(), Long::sum));
        // Threads and the cgroup are not read at the same instant, so their sum can exceed its usage.
        long usage = Math.max(Measurements.usageNanos(measurements), sumOf(nanos.values(), Long::longValue));
        return nanos.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(thread -> new CellSummary.ThreadCpu(
                        thread.getKey(),
                        NumberFormats.tidy(thread.getValue() / 1e6),
                        NumberFormats.tidy((double) thread.getValue() / usage)))
                .toList();
    }

    private static Cpu sum(
            List<ProbeResult> probes, long targetNanos, double answered, CpuCosts.@Nullable Estimate background) {
        CgroupLimits limits = probes.get(0).limits();
        Long quota = limits.quotaMicros();
        Long period = limits.periodMicros();
        Counters counters = Counters.sum(probes.stream().map(ProbeResult::window));
        long usage = counters.usageNanos();

        Long periods = counters.get(Counter.PERIODS);
        List<ProbeResult.Frozen> frozen = mapNotNull(probes, ProbeResult::frozen);
        boolean frozenKnown = frozen.size() == probes.size();
        return new Cpu(
                quota,
                period,
                limits.burstMicros(),
                Objects.toString(limits.cpuset(), null),
                counters,
                ratio(sumOf(probes, ProbeResult::neededNanos), answered * 1e6),
                background == null ? null : background.value(),
                quota == null || period == null ? null : ratio(usage, (double) targetNanos * quota / period),
                quota == null || periods == null
                        ? null
                        : ratio(counters.get(Counter.THROTTLED_PERIODS), periods.doubleValue()),
                frozenKnown ? ratio(sumOf(frozen, ProbeResult.Frozen::totalNanos), 1e6) : null,
                frozenKnown ? ratio(maxOf(frozen, ProbeResult.Frozen::longestNanos), 1e6) : null,
                sumIfKnown(probes, ProbeResult::voluntarySwitches),
                sumIfKnown(probes, ProbeResult::involuntarySwitches));
    }

    static @Nullable Double ratio(@Nullable Long value, double divisor) {
        return value == null || divisor == 0 ? null : NumberFormats.tidy(value / divisor);
    }
}

package dev.throttlelab.analysis.cell;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.TargetResult;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the probes' counters into a cell's figures. A sum is null if the kernel withheld any of its terms. */
public final class CpuSummarizer {
    private CpuSummarizer() {}

    /** All replicas together; null without probes. */
    public static @Nullable Cpu total(List<Measurement> measurements) {
        List<ProbeResult> probes = Measurements.probes(measurements).toList();
        long targetNanos = measurements.stream()
                .mapToLong(
                        measured -> measured.windowNanos() * measured.probes().size())
                .sum();
        return probes.isEmpty() ? null : sum(probes, targetNanos, (double) Measurements.answered(measurements));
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
                        (double) Measurements.answered(measurements) / replicas))
                .toList();
    }

    /** Usage as a share of what the quota and the CPUs at hand allowed; 0 when that is unknown. */
    static double load(CellSummary.@Nullable Cpu cpu, double targetSeconds) {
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
        OptionalDouble ready = measurements.stream()
                .flatMap(measured -> measured.targets().stream())
                .mapToLong(TargetResult::readyNanos)
                .average();
        if (ready.isEmpty()) {
            return null;
        }
        List<Counters> starts = Measurements.probes(measurements)
                .flatMap(probe -> Stream.ofNullable(probe.startup()))
                .toList();
        Counters sum = Counters.sum(starts.stream());
        return new CellSummary.Startup(
                NumberFormats.tidy(ready.getAsDouble() / 1e6),
                over(sum.get(Counter.USAGE), 1e6 * starts.size()),
                over(sum.get(Counter.PERIODS), starts.size()),
                over(sum.get(Counter.THROTTLED_PERIODS), starts.size()),
                over(sum.get(Counter.THROTTLED), 1e6 * starts.size()));
    }

    static @Nullable Long peakMemoryBytes(List<Measurement> measurements) {
        return Measurements.probes(measurements)
                .flatMap(probe -> Stream.ofNullable(probe.peakMemoryBytes()))
                .max(Comparator.naturalOrder())
                .orElse(null);
    }

    static List<CellSummary.ThreadCpu> threads(List<Measurement> measurements) {
        Map<String, Long> nanos = new TreeMap<>();
        Measurements.probes(measurements)
                .flatMap(probe -> probe.threads().stream())
                .filter(thread -> thread.cpuNanos() > 0)
                .forEach(thread -> nanos.merge(thread.name(), thread.cpuNanos(), Long::sum));
        // Threads are read a moment apart from the cgroup, so their sum can pass its usage.
        long usage = Math.max(
                Measurements.probes(measurements)
                        .mapToLong(probe -> probe.window().usageNanos())
                        .sum(),
                nanos.values().stream().mapToLong(Long::longValue).sum());
        return nanos.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(thread -> new CellSummary.ThreadCpu(
                        thread.getKey(),
                        NumberFormats.tidy(thread.getValue() / 1e6),
                        NumberFormats.tidy((double) thread.getValue() / usage)))
                .toList();
    }

    private static Cpu sum(List<ProbeResult> probes, long targetNanos, double answered) {
        ProbeResult.AppliedLimits limits = probes.get(0).limits();
        Long quota = limits.quotaMicros();
        Long period = limits.periodMicros();
        Counters counters = Counters.sum(probes.stream().map(ProbeResult::window));
        long usage = counters.usageNanos();
        long drain = probes.stream().mapToLong(ProbeResult::drainUsageNanos).sum();
        Long periods = counters.get(Counter.PERIODS);
        List<ProbeResult.Frozen> frozen = probes.stream()
                .flatMap(probe -> Stream.ofNullable(probe.frozen()))
                .toList();
        boolean frozenKnown = frozen.size() == probes.size();
        return new Cpu(
                quota,
                period,
                limits.burstMicros(),
                limits.cpuset(),
                counters,
                over(usage + drain, answered * 1e6),
                quota == null || period == null ? null : over(usage, (double) targetNanos * quota / period),
                quota == null || periods == null
                        ? null
                        : over(counters.get(Counter.THROTTLED_PERIODS), periods.doubleValue()),
                frozenKnown
                        ? over(
                                frozen.stream()
                                        .mapToLong(ProbeResult.Frozen::totalNanos)
                                        .sum(),
                                1e6)
                        : null,
                frozenKnown
                        ? over(
                                frozen.stream()
                                        .mapToLong(ProbeResult.Frozen::longestNanos)
                                        .max()
                                        .orElse(0),
                                1e6)
                        : null,
                sum(probes.stream().map(ProbeResult::voluntarySwitches).toList()),
                sum(probes.stream().map(ProbeResult::involuntarySwitches).toList()));
    }

    private static @Nullable Long sum(List<? extends @Nullable Long> terms) {
        return terms.contains(null)
                ? null
                : terms.stream().mapToLong(term -> requireNonNull(term)).sum();
    }

    private static @Nullable Double over(@Nullable Long value, double divisor) {
        return value == null || divisor == 0 ? null : NumberFormats.tidy(value / divisor);
    }
}

package dev.throttlelab.analysis.cell;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.Warmth;
import dev.throttlelab.demand.CpuCosts;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.Delay;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Whose CPU time counts as the cost of a request. */
public enum CostScope {
    /** The target's, whatever services run beside it. */
    TARGET,

    /** That of every service, since the one that takes the load is often only a proxy. */
    STACK;

    public static CostScope of(Map<String, String> settings) {
        return settings.containsKey("target.compose") || settings.containsKey("target.manifests") ? STACK : TARGET;
    }

    /** Null unless every service has a figure. */
    public @Nullable Double perRequestMs(List<Measurement> measurements) {
        List<List<Measurement>> services = services(measurements);
        List<Double> each = Aggregates.mapNotNull(
                Aggregates.mapNotNull(services, CpuSummarizer::total), CellSummary.Cpu::perRequestMs);
        return each.isEmpty() || each.size() < services.size()
                ? null
                : NumberFormats.tidy(
                        each.stream().mapToDouble(Double::doubleValue).sum());
    }

    /** The part of that which the threads of JIT compilers took. */
    public double compilersPerRequestMs(List<Measurement> measurements) {
        return NumberFormats.tidy(services(measurements).stream()
                .mapToDouble(own -> compilersShare(own) * requireNonNullElse(TARGET.perRequestMs(own), 0.0))
                .sum());
    }

    private static double compilersShare(List<Measurement> measurements) {
        List<ProbeResult> probes = Measurements.probes(measurements);
        return (double) Warmth.compilersCpuNanos(probes)
                / Math.max(1, Aggregates.sumOf(probes, ProbeResult::neededNanos));
    }

    /** A batch job that is held at its quota has no cost to find, and would have all others withheld. */
    public CpuCosts costs(List<Measurement> measurements) {
        return CpuCosts.together(services(measurements).stream()
                .filter(own -> this == TARGET || !own.stream().allMatch(CostScope::isBatchJob))
                .toList());
    }

    private List<List<Measurement>> services(List<Measurement> measurements) {
        return this == TARGET ? List.of(measurements) : Measurements.byService(measurements);
    }

    private static boolean isBatchJob(Measurement measured) {
        Delay delay = measured.service().delay();
        return delay != null && delay.background() && delay.verdict() == Delay.Verdict.CLEARED;
    }
}

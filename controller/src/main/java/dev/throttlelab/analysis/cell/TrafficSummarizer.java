package dev.throttlelab.analysis.cell;

import static dev.throttlelab.stats.Aggregates.maxOf;
import static dev.throttlelab.stats.Aggregates.sumOf;
import static dev.throttlelab.text.NumberFormats.tidy;

import dev.throttlelab.analysis.stage.PooledSlice;
import dev.throttlelab.analysis.stage.SpikeRecovery;
import dev.throttlelab.analysis.stage.ThrottlingOnset;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.plan.K6Script;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.StoredCell;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the figures of a cell whose load is not steady. */
final class TrafficSummarizer {
    private final Optional<LoadProfile> profile;
    private final List<Stage> stages;
    private final List<Measurement> valid;
    private final List<ProbeResult> probes;
    private final List<PooledSlice> slices;
    private final @Nullable Double quotaCpus;

    TrafficSummarizer(StoredCell cell, List<Measurement> valid) {
        this.valid = valid;
        double each = requestsPerArrival(cell, valid);
        // The plan's rates may count journeys, and every rate here counts requests.
        profile = Optional.ofNullable(cell.load().profile())
                .map(plan -> each == 1 ? plan : plan.withMeanRate(each * plan.meanRate()));
        stages = profile.map(LoadProfile::stages).orElse(List.of());
        probes = Measurements.probes(valid);
        slices = stages.isEmpty() ? List.of() : PooledSlice.allOf(profile.orElseThrow(), valid);
        quotaCpus = probes.isEmpty() ? null : probes.get(0).limits().quotaCpus();
    }

    /** How many requests an iteration of a script sends is known only from its trials. */
    private static double requestsPerArrival(StoredCell cell, List<Measurement> valid) {
        LoadProfile planned = cell.load().profile();
        long iterations = planned == null ? 0 : planned.count() * valid.size();
        return cell.settings().containsKey(K6Script.KEY) && iterations > 0
                ? (double) Measurements.counts(valid).scheduled() / iterations
                : cell.load().requestsPerArrival();
    }

    boolean isSteady() {
        return profile.filter(LoadProfile::steady).isPresent();
    }

    /** The use in the busiest second as a multiple of the window's, if the planned rate varies; otherwise 1. */
    double peakToMeanUse() {
        long used = Measurements.usageNanos(valid);
        return used == 0 || !profile.map(LoadProfile::rateVaries).orElse(true)
                ? 1
                : busiestSecond().map(this::cpus).orElse(0.0) / cpus(used, Measurements.windowNanos(valid));
    }

    @Nullable
    TrafficSummary whole() {
        if (isSteady() || valid.isEmpty()) {
            return null;
        }
        long used = Measurements.usageNanos(valid);
        long needed = used + sumOf(probes, ProbeResult::drainUsageNanos);
        boolean periodsCounted = quotaCpus != null && probes.stream().noneMatch(ProbeResult::frozenByParent);
        return new TrafficSummary(
                tidy(
                        stages.isEmpty()
                                ? maxOf(valid, TrafficSummarizer::mostDueInASecond)
                                : profile.orElseThrow().peakRate()),
                probes.isEmpty() ? null : cpus(used, Measurements.windowNanos(valid)),
                probes.isEmpty() ? null : cpus(needed, Measurements.windowNanos(valid)),
                busiestSecond().map(this::cpus).orElse(null),
                busiestSecond().map(ProbeResult.Second::throttledPeriods).orElse(0L) > 0,
                periodsCounted && !stages.isEmpty() ? ThrottlingOnset.of(stages, slices) : null,
                SpikeRecovery.allOf(stages, slices));
    }

    List<StageSummary> byStage() {
        return PooledSlice.byStage(slices).stream().map(this::stage).toList();
    }

    private StageSummary stage(PooledSlice whole) {
        Stage planned = stages.get(whole.stage());
        Latencies latencies = whole.latencies();
        return new StageSummary(
                whole.stage() + 1,
                whole.startNanos() / 1e6,
                planned.durationNanos() / 1e6,
                new StageSummary.Requests(latencies.count(), latencies.okCount()),
                new StageSummary.Rate(
                        tidy(planned.fromRate()),
                        tidy(planned.toRate()),
                        tidy(latencies.count() * 1e9 / whole.measuredNanos())),
                CellSummarizer.latency(latencies),
                whole.counters().isEmpty() ? null : cpu(whole));
    }

    private StageSummary.Cpu cpu(PooledSlice stage) {
        ProbeResult.Second sum = ProbeResult.Second.sum(stage.counters());
        Long periods = sum.periods();
        double cpus = cpus(sum.usageNanos(), stage.measuredNanos());
        return new StageSummary.Cpu(
                tidy(sum.usageNanos() / 1e6),
                cpus,
                quotaCpus == null ? null : tidy(cpus / quotaCpus),
                periods,
                sum.throttledPeriods(),
                quotaCpus == null || periods == null
                        ? null
                        : CpuSummarizer.ratio(sum.throttledPeriods(), periods.doubleValue()),
                CpuSummarizer.ratio(sum.frozenNanos(), 1e6));
    }

    private Optional<ProbeResult.Second> busiestSecond() {
        return probes.stream()
                .flatMap(probe -> probe.seconds().stream())
                .max(Comparator.comparingLong(ProbeResult.Second::usageNanos));
    }

    private static long mostDueInASecond(Measurement measured) {
        List<DriverResult> drivers = measured.drivers();
        return IntStream.range(0, drivers.get(0).seconds().size())
                .mapToLong(second ->
                        sumOf(drivers, driver -> driver.seconds().get(second).scheduled()))
                .max()
                .orElse(0);
    }

    private double cpus(ProbeResult.Second second) {
        return tidy(second.usageNanos() / Math.min(1e9, (double) valid.get(0).windowNanos()));
    }

    /** Takes the usage of all replicas, and the time summed over trials. */
    private double cpus(long usageNanos, long nanos) {
        return tidy((double) usageNanos / nanos * valid.size() / probes.size());
    }
}

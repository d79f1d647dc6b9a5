package dev.throttlelab.analysis.cell;

import static dev.throttlelab.stats.Aggregates.sumIfKnown;
import static dev.throttlelab.stats.Aggregates.sumOf;
import static dev.throttlelab.text.NumberFormats.tidy;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.stage.PooledSlice;
import dev.throttlelab.analysis.stage.SpikeRecovery;
import dev.throttlelab.analysis.stage.ThrottlingOnset;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the figures of a cell whose load is not steady. */
final class TrafficSummarizer {
    private final LoadProfile profile;
    private final List<Measurement> valid;
    private final List<ProbeResult> probes;
    private final List<PooledSlice> slices;
    private final @Nullable Double quotaCpus;

    TrafficSummarizer(LoadProfile profile, List<Measurement> valid) {
        this.profile = profile;
        this.valid = valid;
        probes = Measurements.probes(valid);
        slices = profile.stages().isEmpty() ? List.of() : PooledSlice.allOf(profile, valid);
        quotaCpus = probes.isEmpty() ? null : probes.get(0).limits().quotaCpus();
    }

    @Nullable
    TrafficSummary whole() {
        if (profile.steady() || valid.isEmpty()) {
            return null;
        }
        long used = sumOf(probes, probe -> probe.window().usageNanos() + probe.drainUsageNanos());
        ProbeResult.Second busiest = probes.stream()
                .flatMap(probe -> probe.seconds().stream())
                .max(Comparator.comparingLong(ProbeResult.Second::usageNanos))
                .orElse(null);
        boolean periodsCounted = quotaCpus != null && probes.stream().noneMatch(ProbeResult::frozenByParent);
        return new TrafficSummary(
                tidy(profile.peakRate()),
                probes.isEmpty() ? null : cpus(used, Measurements.windowNanos(valid)),
                busiest == null
                        ? null
                        : tidy(busiest.usageNanos()
                                / Math.min(1e9, (double) valid.get(0).windowNanos())),
                busiest != null && requireNonNullElse(busiest.throttledPeriods(), 0L) > 0,
                periodsCounted && !slices.isEmpty() ? ThrottlingOnset.of(profile.stages(), slices) : null,
                SpikeRecovery.allOf(profile.stages(), slices));
    }

    List<StageSummary> byStage() {
        return PooledSlice.byStage(slices).stream().map(this::stage).toList();
    }

    private StageSummary stage(PooledSlice whole) {
        Stage planned = profile.stages().get(whole.stage());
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
        long usage = sumOf(stage.counters(), ProbeResult.Second::usageNanos);
        Long periods = sumIfKnown(stage.counters(), ProbeResult.Second::periods);
        Long throttled = sumIfKnown(stage.counters(), ProbeResult.Second::throttledPeriods);
        double cpus = cpus(usage, stage.measuredNanos());
        return new StageSummary.Cpu(
                tidy(usage / 1e6),
                cpus,
                quotaCpus == null ? null : tidy(cpus / quotaCpus),
                periods,
                throttled,
                quotaCpus == null || periods == null ? null : CpuSummarizer.ratio(throttled, periods.doubleValue()),
                CpuSummarizer.ratio(sumIfKnown(stage.counters(), ProbeResult.Second::frozenNanos), 1e6));
    }

    /** Takes the usage of all replicas, and the time summed over trials. */
    private double cpus(long usageNanos, long nanos) {
        return tidy((double) usageNanos / nanos * valid.size() / probes.size());
    }
}

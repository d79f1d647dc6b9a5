package dev.throttlelab.analysis.cell;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary.Latency;
import dev.throttlelab.analysis.tail.TailSummarizer;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.analysis.trial.TrialWarnings;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.TargetResult;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one cell's figures from its trials. Only valid trials enter a figure. */
public final class CellSummarizer {
    private static final Map<String, Double> PERCENTILES =
            Map.of("p50", 50.0, "p90", 90.0, "p95", 95.0, "p99", 99.0, "p999", 99.9, "max", 100.0);

    private static final Set<Code> FROM_THE_PLAN = Set.of(Code.QUOTA_ROUNDED, Code.PARENT_QUOTA, Code.STORED_SENTENCE);

    private CellSummarizer() {}

    /** For a cell of which these trials are all that was wanted, as in a search. */
    public static CellSummary of(StoredCell cell, List<Trial> trials, List<Goal> goals) {
        return of(cell, trials, goals, 0, null);
    }

    /** For a cell that is incomplete until so many repetitions are settled. */
    static CellSummary of(
            StoredCell cell,
            List<Trial> trials,
            List<Goal> goals,
            int repetitions,
            CellSummary.@Nullable Prediction prediction) {
        CellStatus status = CellStatus.of(trials, repetitions);
        List<Measurement> valid = Measurements.valid(trials);
        boolean loaded = Measurements.drivers(valid).findAny().isPresent();
        // The model has no driver, and treats all named requests alike.
        boolean simulated = Measurements.drivers(valid)
                .anyMatch(driver -> driver.transport().equals(Manifest.MODEL));
        Latencies latencies = TrialLatencies.measured(valid);
        List<List<Latencies>> seconds =
                valid.stream().map(TrialLatencies::bySecond).toList();
        PercentileIntervals.Interval p99 = PercentileIntervals.of(latencies, seconds, 99);
        CellSummary.Cpu cpu = CpuSummarizer.total(valid);
        GoalEvaluator evaluator = new GoalEvaluator(
                goals,
                latencies,
                seconds,
                cpu,
                Measurements.probes(valid).anyMatch(ProbeResult::frozenByParent),
                status.status() == Status.VALID);
        LabResult lab = medianLab(valid);
        TailSummarizer tails = new TailSummarizer(valid, cpu == null ? 0 : requireNonNullElse(cpu.quotaUsed(), 0.0));

        Set<Diagnostic> diagnostics = new LinkedHashSet<>(status.reasons());
        diagnostics.addAll(TrialWarnings.about(valid));
        diagnostics.addAll(evaluator.warnings());
        diagnostics.addAll(Diagnostic.merge(trialWarnings(trials, status)));
        double targetSeconds = valid.stream()
                .mapToDouble(measured ->
                        measured.windowNanos() / 1e9 * measured.probes().size())
                .sum();
        double load = CpuSummarizer.load(cpu, targetSeconds);
        if (p99.highMs() != null && load > PercentileIntervals.TRUSTED_LOAD) {
            diagnostics.add(Code.INTERVAL_OPTIMISTIC.with(load));
        }
        List<String> machines =
                targets(valid).map(TargetResult::machine).distinct().sorted().toList();
        if (machines.size() > 1) {
            diagnostics.add(Code.CELL_NODES_DIFFER.with(String.join("; ", machines)));
        }

        return new CellSummary(
                cell.id(),
                cell.params(),
                cell.settings(),
                status.status(),
                List.copyOf(diagnostics),
                valid.size(),
                loaded ? Measurements.counts(valid) : null,
                loaded ? rate(valid) : null,
                latency(latencies, p99),
                latencies.okCount() == latencies.count() ? latency(latencies, p99) : latency(latencies.successes()),
                failures(Measurements.requests(valid).toList()),
                simulated ? List.of() : byRequest(valid, tails),
                loaded && !simulated ? driver(valid) : null,
                cpu,
                CpuSummarizer.byReplica(valid),
                loaded ? tails.whole(latencies) : null,
                CpuSummarizer.startup(valid),
                CpuSummarizer.peakMemoryBytes(valid),
                CpuSummarizer.threads(valid),
                targets(valid)
                        .flatMap(target -> Stream.ofNullable(target.node()))
                        .distinct()
                        .sorted()
                        .toList(),
                evaluator.results(),
                lab == null ? null : figuresAndFacts(lab),
                lab,
                prediction);
    }

    /** The stored warnings that cannot be worked out again from the measurements, and one for each retry. */
    private static List<Diagnostic> trialWarnings(List<Trial> trials, CellStatus status) {
        List<Diagnostic> warnings = new ArrayList<>();
        for (Trial trial : trials) {
            if (trial.status() == Status.VALID) {
                trial.diagnostics().stream()
                        .filter(each -> FROM_THE_PLAN.contains(each.code()))
                        .forEach(warnings::add);
            } else if (status.status() == Status.VALID) {
                String reason = trial.reasons().stream()
                        .flatMap(String::lines)
                        .findFirst()
                        .orElse("no reason given");
                warnings.add(Code.TRIAL_RETRIED.with(trial.status() == Status.FAILED ? "lost" : "invalid", reason));
            }
        }
        return warnings;
    }

    private static Stream<TargetResult> targets(List<Measurement> valid) {
        return valid.stream().flatMap(measured -> measured.targets().stream());
    }

    private static CellSummary.Rate rate(List<Measurement> valid) {
        double seconds = Measurements.windowNanos(valid) / 1e9;
        return new CellSummary.Rate(
                NumberFormats.tidy(Measurements.counts(valid).scheduled() / seconds),
                NumberFormats.tidy(Measurements.drivers(valid)
                                .mapToLong(DriverResult::okInWindow)
                                .sum()
                        / seconds));
    }

    private static @Nullable Latency latency(Latencies latencies) {
        return latency(latencies, new PercentileIntervals.Interval(null, null));
    }

    private static @Nullable Latency latency(Latencies latencies, PercentileIntervals.Interval p99) {
        if (latencies.count() == 0) {
            return null;
        }
        return new Latency(
                latencies.percentileMs(50),
                latencies.percentileMs(90),
                latencies.percentileMs(95),
                latencies.percentileMs(99),
                latencies.percentileMs(99.9),
                latencies.percentileMs(100),
                p99.lowMs(),
                p99.highMs(),
                PERCENTILES.entrySet().stream()
                        .filter(percentile -> latencies.isLowerBound(percentile.getValue()))
                        .sorted(Map.Entry.comparingByValue())
                        .map(Map.Entry::getKey)
                        .toList());
    }

    private static Map<String, Long> failures(List<DriverResult.Request> requests) {
        Map<String, Long> failures = new TreeMap<>();
        requests.forEach(
                request -> request.failures().forEach((kind, count) -> failures.merge(kind, count, Long::sum)));
        return failures;
    }

    private static List<CellSummary.NamedRequest> byRequest(List<Measurement> valid, TailSummarizer tails) {
        return Measurements.requests(valid)
                .collect(Collectors.groupingBy(DriverResult.Request::name, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(named -> {
                    Latencies latencies = TrialLatencies.named(valid, named.getKey()::equals);
                    return new CellSummary.NamedRequest(
                            named.getKey(),
                            named.getValue().stream()
                                    .map(DriverResult.Request::counts)
                                    .reduce(RequestCounts.NONE, RequestCounts::plus),
                            latency(latencies),
                            failures(named.getValue()),
                            tails.of(named.getKey(), latencies));
                })
                .toList();
    }

    private static CellSummary.Driver driver(List<Measurement> valid) {
        List<DriverResult> drivers = Measurements.drivers(valid).toList();
        List<ClockSync> clocks = Measurements.clocks(valid).toList();
        long cpuNanos = drivers.stream().mapToLong(DriverResult::cpuNanos).sum();
        return new CellSummary.Driver(
                Measurements.lagP99Ms(drivers),
                NumberFormats.tidy(
                        cpuNanos / 1e3 / Math.max(1, Measurements.counts(valid).scheduled())),
                valid.get(0).drivers().size(),
                clocks.stream()
                                .mapToLong(clock -> Math.abs(clock.offsetNanos()))
                                .max()
                                .orElse(0)
                        / 1e6,
                clocks.stream().mapToLong(ClockSync::uncertaintyNanos).max().orElse(0) / 1e6);
    }

    /** One trial speaks for a lab's cell, so that its figures, sentence and series agree with each other. */
    private static @Nullable LabResult medianLab(List<Measurement> valid) {
        List<LabResult> labs = valid.stream()
                .flatMap(measured -> Stream.ofNullable(measured.lab()))
                .sorted(Comparator.comparingDouble(lab -> lab.figures().getOrDefault(lab.headline(), 0.0)))
                .toList();
        return labs.isEmpty() ? null : labs.get((labs.size() - 1) / 2);
    }

    private static Map<String, Object> figuresAndFacts(LabResult lab) {
        Map<String, Object> all = new LinkedHashMap<>(lab.figures());
        all.putAll(lab.facts());
        return all;
    }
}

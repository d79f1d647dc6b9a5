package dev.throttlelab.analysis.cell;

import static dev.throttlelab.stats.Aggregates.groupBy;
import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static dev.throttlelab.stats.Aggregates.maxOf;
import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.analysis.cell.CellSummary.Latency;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.analysis.trial.Backlog;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.analysis.trial.TrialWarnings;
import dev.throttlelab.demand.CpuCosts;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.K6Code;
import dev.throttlelab.diagnostic.SamplingCode;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes one cell's figures from its trials. Only valid trials are used. */
public final class CellSummarizer {
    private static final Map<String, Double> PERCENTILES =
            Map.of("p50", 50.0, "p90", 90.0, "p95", 95.0, "p99", 99.0, "p999", 99.9, "max", 100.0);

    private static final Set<Code> PLAN_DEPENDENT_CODES = Set.of(
            TrialCode.UNAUTHORIZED_AFTER_SETUP,
            TrialCode.RENEWAL_FAILED,
            TrialCode.JOURNEYS_NOT_UNDER_WAY,
            TrialCode.WARMUP_UNSETTLED,
            TrialCode.QUOTA_NOT_LIFTED,
            TrialCode.STRAINED_BY_WARMUP,
            TrialCode.QUOTA_ROUNDED,
            TrialCode.EXCLUSIVE_CPUS,
            TrialCode.MEMORY_LIMIT_UNASKED,
            TrialCode.SERVICE_MEMORY_LIMIT_UNASKED,
            TrialCode.PARENT_QUOTA,
            TrialCode.SERVICE_PARENT_QUOTA);

    private CellSummarizer() {}

    public static CellSummary of(CellTrials attempts, List<Goal> goals, CellSummary.@Nullable Prediction prediction) {
        return of(attempts, goals, prediction, TrialLatencies::bySecond);
    }

    /** One trial's summary, whose intervals are not to be used. It skips decoding each second, the largest cost. */
    public static CellSummary withoutIntervals(Trial trial, List<Goal> goals) {
        return of(new CellTrials(trial.cell(), List.of(trial), 0), goals, null, measured -> List.of());
    }

    private static CellSummary of(
            CellTrials attempts,
            List<Goal> goals,
            CellSummary.@Nullable Prediction prediction,
            Function<Measurement, List<Latencies>> bySecond) {
        StoredCell cell = attempts.cell();
        CellTrials.CellStatus status = attempts.status();
        boolean complete = status.status() == Status.VALID;
        List<Measurement> valid = Measurements.valid(attempts.trials());
        boolean loaded = !Measurements.drivers(valid).isEmpty();
        // The model has no driver.
        boolean simulated = Measurements.simulated(valid);
        CellIntervals intervals = new CellIntervals(attempts.trials(), bySecond);
        Latencies latencies = intervals.latencies();
        PercentileIntervals.Interval p99 = intervals.p99();

        CpuCosts costs = CpuCosts.of(valid);
        CellSummary.Cpu own = CpuSummarizer.total(valid, costs);
        CostScope scope = CostScope.of(cell.settings());
        CellSummary.Cpu cpu = own == null ? null : own.withPerRequestMs(scope.perRequestMs(valid));
        TrafficSummarizer traffic = new TrafficSummarizer(cell, valid);
        LabResult lab = medianLab(valid);
        ServiceTails tails = new ServiceTails(valid, own, loaded ? latencies : null);

        Set<Diagnostic> diagnostics = new LinkedHashSet<>(status.reasons());
        diagnostics.addAll(TrialWarnings.about(valid));
        // Stages and bursts can raise latency through a window without any lasting backlog.
        Optional<Backlog> backlog = Backlog.of(valid).filter(found -> traffic.isSteady() || found.overloaded());
        backlog.ifPresent(found -> diagnostics.add(TrialCode.BACKLOG_GROWING.with(found.earlyMs(), found.lateMs())));
        GoalEvaluator evaluator =
                new GoalEvaluator(valid, intervals, cpu, backlog.isPresent(), complete, diagnostics::add);
        List<CellSummary.GoalResult> goalResults = goals.stream()
                .map(goal ->
                        ClosedLoopGoals.judged(goal, evaluator.evaluate(goal), attempts.trials(), diagnostics::add))
                .toList();
        diagnostics.addAll(Diagnostic.merge(trialWarnings(attempts.trials(), complete)));
        double load = CpuSummarizer.utilization(cpu, valid);
        if (p99.highMs() != null && load > PercentileIntervals.TRUSTED_LOAD) {
            diagnostics.add(TrialCode.INTERVAL_OPTIMISTIC.with(load));
        } else if (p99.highMs() != null && load * traffic.peakToMeanUse() > PercentileIntervals.TRUSTED_LOAD) {
            diagnostics.add(TrialCode.INTERVAL_OPTIMISTIC_AT_PEAK.with(Math.min(1, load * traffic.peakToMeanUse())));
        }
        List<String> machines = Measurements.machines(valid);
        if (machines.size() > 1) {
            diagnostics.add(TrialCode.CELL_NODES_DIFFER.with(String.join("; ", machines)));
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
                FailureKinds.byKind(Measurements.requests(valid)),
                byName(
                        valid,
                        Measurements.requests(valid),
                        scope == CostScope.TARGET ? costs : scope.costs(valid),
                        tails::of),
                byName(valid, Measurements.journeys(valid), CpuCosts.NONE, (name, whole) -> TailSummary.UNKNOWN),
                traffic.byStage(),
                traffic.whole(),
                loaded && !simulated ? driver(valid) : null,
                cpu,
                CpuSummarizer.byReplica(valid),
                tails.whole(),
                tails.summaries(),
                CpuSummarizer.startup(Measurements.valid(
                        attempts.trials().stream().filter(Trial::isFreshStart).toList())),
                ContentionSummary.of(cell, valid),
                CpuSummarizer.peakMemoryBytes(valid),
                CpuSummarizer.threads(valid),
                List.copyOf(new TreeSet<>(mapNotNull(Measurements.starts(valid), ReplicaResult.Start::node))),
                Measurements.imageDigests(valid),
                goalResults,
                lab == null ? null : figuresAndFacts(lab),
                lab,
                prediction,
                null);
    }

    /** The stored warnings that cannot be recomputed from the measurements, and one for each retry. */
    private static List<Diagnostic> trialWarnings(List<Trial> trials, boolean complete) {
        List<Diagnostic> warnings = new ArrayList<>();
        for (Trial trial : trials) {
            if (trial.status() == Status.VALID) {
                trial.diagnostics().stream()
                        .filter(each -> each.code() instanceof K6Code
                                || each.code() instanceof SamplingCode
                                || PLAN_DEPENDENT_CODES.contains(each.code()))
                        .forEach(warnings::add);
            } else if (complete) {
                String reason = trial.reasons().stream()
                        .flatMap(String::lines)
                        .findFirst()
                        .orElse("no reason given");
                warnings.add(
                        TrialCode.TRIAL_RETRIED.with(trial.status() == Status.FAILED ? "lost" : "invalid", reason));
            }
        }
        return warnings;
    }

    private static CellSummary.Rate rate(List<Measurement> valid) {
        double seconds = Measurements.windowNanos(valid) / 1e9;
        return new CellSummary.Rate(
                NumberFormats.tidy(Measurements.counts(valid).scheduled() / seconds),
                NumberFormats.tidy(sumOf(Measurements.drivers(valid), DriverResult::okInWindow) / seconds));
    }

    static @Nullable Latency latency(Latencies latencies) {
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

    private static List<CellSummary.NamedRequest> byName(
            List<Measurement> valid,
            List<DriverResult.Request> all,
            CpuCosts costs,
            BiFunction<String, Latencies, TailSummary> tail) {
        return groupBy(all, DriverResult.Request::name).entrySet().stream()
                .map(named -> {
                    Latencies latencies = TrialLatencies.named(valid, named.getKey());
                    CpuCosts.Estimate cost = costs.requestMs().get(named.getKey());
                    return new CellSummary.NamedRequest(
                            named.getKey(),
                            DriverResult.total(named.getValue()),
                            latency(latencies),
                            FailureKinds.byKind(named.getValue()),
                            FailureKinds.byCheck(named.getValue()),
                            cost == null ? null : cost.value(),
                            cost == null ? null : cost.standardError(),
                            tail.apply(named.getKey(), latencies));
                })
                .toList();
    }

    private static CellSummary.Driver driver(List<Measurement> valid) {
        List<DriverResult> drivers = Measurements.drivers(valid);
        List<ClockSync> clocks = Measurements.clocks(valid);
        long cpuNanos = sumOf(drivers, DriverResult::cpuNanos);
        List<Boolean> precise = mapNotNull(drivers, DriverResult::precise);
        return new CellSummary.Driver(
                precise.isEmpty() ? null : !precise.contains(false),
                Measurements.lagP99Ms(drivers),
                NumberFormats.tidy(
                        cpuNanos / 1e3 / Math.max(1, Measurements.counts(valid).fellDue())),
                valid.get(0).drivers().size(),
                maxOf(clocks, clock -> Math.abs(clock.offsetNanos())) / 1e6,
                maxOf(clocks, ClockSync::uncertaintyNanos) / 1e6);
    }

    /** The median trial represents a lab's cell, so that its figures, sentence and series agree with each other. */
    private static @Nullable LabResult medianLab(List<Measurement> valid) {
        List<LabResult> labs = mapNotNull(valid, Measurement::lab).stream()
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

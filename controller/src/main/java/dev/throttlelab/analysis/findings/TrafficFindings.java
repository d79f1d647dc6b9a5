package dev.throttlelab.analysis.findings;

import static dev.throttlelab.stats.Aggregates.groupBy;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.TrafficSummary;
import dev.throttlelab.analysis.stage.SpikeRecovery;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.FindingCode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Findings on load that is not steady: the CPU that it needs beyond its mean, where throttling began, and recovery. */
final class TrafficFindings {
    private static final String CPUS = "limits.cpus";

    /** Of each kind. The report's tables have every cell. */
    private static final int MAX_FINDINGS = 3;

    /** A limit counts as not throttled with at most one such period in each trial, or else this share of them. */
    private static final double STRAY_SHARE = 0.001;

    /** With more requests than this unanswered, the CPU that was used is not the CPU that the traffic needs. */
    private static final double MAX_ERROR_SHARE = 0.01;

    private TrafficFindings() {}

    static List<Diagnostic> of(List<CellSummary> all) {
        List<CellSummary> cells =
                all.stream().filter(cell -> cell.traffic() != null).toList();
        Stream<Diagnostic> needs = groupBy(cells, cell -> AxisEffects.otherAxes(cell, CPUS)).values().stream()
                .map(TrafficFindings::needs);
        return Stream.of(
                        needs,
                        cells.stream().flatMap(cell -> onset(cell).stream()),
                        cells.stream().flatMap(cell -> slowestRecovery(cell).stream()))
                .flatMap(kind -> kind.limit(MAX_FINDINGS))
                .toList();
    }

    /** Takes cells that differ only in their limit. The highest limit hides least of what the traffic would use. */
    private static Diagnostic needs(List<CellSummary> group) {
        List<CellSummary> descending = group.stream()
                .sorted(Comparator.comparingDouble(AxisEffects::cpus).reversed())
                .toList();
        CellSummary loosest = descending.get(0);
        TrafficSummary traffic = traffic(loosest);
        Double mean = traffic.meanCpus();
        Double busiest = traffic.busiestSecondCpus();
        if (mean == null
                || busiest == null
                || mean == 0
                || requireNonNull(loosest.requests()).errorShare() > MAX_ERROR_SHARE) {
            return LatencyFindings.of(loosest);
        }
        return FindingCode.TRAFFIC_PEAKS.with(
                Findings.at(loosest),
                mean,
                busiest,
                busiest > mean ? busiest / mean : null,
                traffic.busiestSecondThrottled(),
                smallestLimit(descending, mean),
                Findings.at(loosest) == null);
    }

    /** A limit counts only if every higher one was enough too, so that one lucky cell does not set the answer. */
    private static @Nullable Diagnostic smallestLimit(List<CellSummary> descending, double meanCpus) {
        List<CellSummary> limited = descending.stream()
                .filter(cell -> Double.isFinite(AxisEffects.cpus(cell)))
                .toList();
        if (limited.isEmpty() || descending.size() == 1) {
            return null;
        }
        boolean byGoals = !limited.get(0).goals().isEmpty();
        int enough = (int) limited.stream()
                .takeWhile(cell -> byGoals ? cell.metGoals() : wasNotThrottled(cell))
                .count();
        if (enough == 0) {
            double highest = AxisEffects.cpus(limited.get(0));
            return FindingCode.TRAFFIC_NEEDS_MORE.with(byGoals, !byGoals, highest, highest / meanCpus);
        }
        double smallest = AxisEffects.cpus(limited.get(enough - 1));
        Double tooSmall = enough < limited.size() ? AxisEffects.cpus(limited.get(enough)) : null;
        return FindingCode.TRAFFIC_NEEDS.with(
                byGoals,
                !byGoals,
                smallest,
                smallest / meanCpus,
                tooSmall,
                tooSmall == null ? null : tooSmall / meanCpus,
                tooSmall == null);
    }

    private static boolean wasNotThrottled(CellSummary cell) {
        CellSummary.Cpu cpu = requireNonNull(cell.cpu());
        return requireNonNullElse(cpu.nrThrottled(), 0L) <= cell.trials()
                || requireNonNullElse(cpu.throttledShare(), 0.0) <= STRAY_SHARE;
    }

    private static Optional<Diagnostic> onset(CellSummary cell) {
        TrafficSummary traffic = traffic(cell);
        return Optional.ofNullable(traffic.onset()).map(onset -> switch (onset.kind()) {
            case BEGAN -> FindingCode.THROTTLING_BEGAN.with(Findings.at(cell), onset.rate(), onset.stage());
            case FROM_START -> FindingCode.THROTTLED_FROM_START.with(Findings.at(cell), onset.rate());
            case NEVER -> {
                long strays = requireNonNullElse(requireNonNull(cell.cpu()).nrThrottled(), 0L);
                yield FindingCode.THROTTLING_NEVER_BEGAN.with(
                        Findings.at(cell), traffic.peakRate(), strays == 0 ? null : strays);
            }
        });
    }

    private static Optional<Diagnostic> slowestRecovery(CellSummary cell) {
        List<SpikeRecovery> all = traffic(cell).recoveries();
        ToDoubleFunction<SpikeRecovery> time = each -> requireNonNullElse(each.afterMs(), Double.POSITIVE_INFINITY);
        return all.stream()
                .filter(each -> time.applyAsDouble(each) > 0)
                .max(Comparator.comparingDouble(time))
                .map(slowest -> (slowest.afterMs() == null
                                ? FindingCode.SPIKE_NOT_RECOVERED
                                : FindingCode.SPIKE_RECOVERED)
                        .with(
                                Findings.at(cell),
                                slowest.peakRate(),
                                slowest.stage(),
                                requireNonNullElse(slowest.afterMs(), slowest.watchedMs()) / 1000,
                                all.size() > 1 ? all.size() : null));
    }

    private static TrafficSummary traffic(CellSummary cell) {
        return requireNonNull(cell.traffic());
    }
}

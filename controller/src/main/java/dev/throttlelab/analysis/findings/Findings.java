package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.MeasuredCell;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.NamedImage;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.ThreadRole;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.FindingCode;
import dev.throttlelab.diagnostic.K6Code;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A few plain sentences on what a run's figures show, its answer first. Only valid cells are considered. */
public final class Findings {
    private static final int MAX_LAB_FINDINGS = 12;
    private static final double MIN_RUNTIME_SHARE = 0.15;
    private static final double MIN_STARTUP_THROTTLED_SHARE = 0.25;

    private Findings() {}

    /** Takes the axes along which cells may be compared. */
    public static List<Diagnostic> of(List<MeasuredCell> measured, List<String> axes, boolean search) {
        List<CellSummary> all = measured.stream().map(MeasuredCell::summary).toList();
        List<CellSummary> valid =
                all.stream().filter(cell -> cell.status() == Status.VALID).toList();
        List<CellSummary> loaded =
                valid.stream().filter(cell -> cell.okLatencyMs() != null).toList();
        List<Diagnostic> findings = new ArrayList<>();
        long unmeasured = all.size()
                - valid.stream().filter(cell -> !cell.nothingSucceeded()).count();
        if (!search) {
            List<List<LimitChoice>> choices = LimitChoice.groupsOf(valid);
            choices.stream()
                    .filter(group -> group.size() > 1)
                    .forEach(group -> findings.add(LimitChoice.advice(group, choices.size() == 1)));
            findings.addAll(TrafficFindings.of(loaded));
            goals(valid, all).ifPresent(findings::add);
            // What a stack's owner cannot see without us is which service it is, so that comes first.
            List<Diagnostic> tails = TailFindings.of(loaded);
            findings.addAll(loaded.stream().anyMatch(CellSummary::isStack) ? 0 : findings.size(), tails);
            findings.addAll(AxisEffects.along(axes, loaded));
            if (findings.isEmpty()) {
                valid.stream()
                        .filter(cell -> cell.latencyMs() != null)
                        .max(Comparator.comparingDouble(Findings::p99))
                        .map(LatencyFindings::of)
                        .ifPresent(findings::add);
            }
        }
        if (unmeasured > 0) {
            // Missing trials qualify every other finding. An overload is itself a result, so it follows the answer.
            int place = valid.size() < all.size() ? 0 : Math.min(1, findings.size());
            findings.add(place, countOfCells(FindingCode.CELLS_UNMEASURED, unmeasured, all));
        }
        valid.stream()
                .flatMap(cell -> Stream.ofNullable(cell.labDetail())
                        .map(lab -> FindingCode.LAB_RESULT.with(at(cell), lab.finding())))
                .limit(MAX_LAB_FINDINGS)
                .forEach(findings::add);
        ProfileFindings.addSpenders(loaded, findings);
        runtimeThreads(loaded).ifPresent(findings::add);
        startup(loaded).ifPresent(findings::add);
        differentNodes(measured).ifPresent(findings::add);
        findings.addAll(movedTags(all));
        if (!search && measured.stream().noneMatch(MeasuredCell::isSliced)) {
            tooShort(loaded, measured).ifPresent(findings::add);
        }
        return findings;
    }

    /** Warns if targets could run on both a machine's efficiency CPUs and its others. */
    public static Optional<Diagnostic> unlikeCores(@Nullable String efficiencyCpus, List<MeasuredCell> cells) {
        CpuSet slow = CpuSet.parse(Objects.requireNonNullElse(efficiencyCpus, ""));
        CpuSet used = CpuSet.of(cells.stream()
                .flatMap(cell -> Measurements.probes(cell.valid()).stream())
                .flatMap(probe -> Stream.ofNullable(probe.limits().cpuset()))
                .flatMap(set -> set.cpus().stream())
                .toList());
        CpuSet fast = used.minus(slow);
        return fast.size() == 0 || fast.equals(used)
                ? Optional.empty()
                : Optional.of(TrialCode.CORES_UNLIKE.with(slow.toString(), fast.toString()));
    }

    /** The cell's id for a sentence about it; null when it is the only one. */
    static @Nullable String at(CellSummary cell) {
        return cell.params().isEmpty() ? null : cell.id();
    }

    static double p99(CellSummary cell) {
        return requireNonNull(cell.latencyMs()).p99();
    }

    static boolean p99IsLowerBound(CellSummary cell) {
        return requireNonNull(cell.latencyMs()).lowerBounds().contains("p99");
    }

    private static Diagnostic countOfCells(Code code, long count, List<CellSummary> all) {
        return code.with(all.size() == 1 ? null : count, all.size(), all.size() == 1);
    }

    private static Optional<Diagnostic> goals(List<CellSummary> valid, List<CellSummary> all) {
        if (valid.isEmpty() || valid.get(0).goals().isEmpty()) {
            return Optional.empty();
        }
        long missed = valid.stream().filter(cell -> !cell.metGoals()).count();
        long open = valid.stream().filter(cell -> !cell.goalsEstablished()).count();
        return Optional.of(
                missed > 0
                        ? countOfCells(FindingCode.GOALS_MISSED, missed, all)
                        : FindingCode.GOALS_MET.with(
                                all.size() == 1 ? null : valid.size(),
                                all.size(),
                                all.size() == 1,
                                open == 0 ? null : open));
    }

    private static Optional<Diagnostic> runtimeThreads(List<CellSummary> cells) {
        ToDoubleFunction<CellSummary> share = cell ->
                runtimeThreadsOf(cell).mapToDouble(CellSummary.ThreadCpu::share).sum();
        return cells.stream()
                .filter(cell -> share.applyAsDouble(cell) >= MIN_RUNTIME_SHARE)
                .max(Comparator.comparingDouble(share))
                .map(cell -> FindingCode.RUNTIME_THREADS_BUSY.with(
                        at(cell),
                        runtimeThreadsOf(cell)
                                .limit(3)
                                .map(CellSummary.ThreadCpu::name)
                                .collect(Collectors.joining(", ")),
                        share.applyAsDouble(cell)));
    }

    private static Stream<CellSummary.ThreadCpu> runtimeThreadsOf(CellSummary cell) {
        return cell.threads().stream().filter(thread -> ThreadRole.of(thread.name()) != ThreadRole.APPLICATION);
    }

    private static Optional<Diagnostic> startup(List<CellSummary> cells) {
        return cells.stream()
                .filter(cell -> cell.isUsersService() && cell.startup() != null)
                .max(Comparator.comparingDouble(
                        cell -> requireNonNull(cell.startup()).readyMs()))
                .flatMap(cell -> {
                    CellSummary.Startup startup = requireNonNull(cell.startup());
                    return Optional.ofNullable(startup.throttledShare())
                            .filter(share -> share >= MIN_STARTUP_THROTTLED_SHARE)
                            .map(share -> FindingCode.STARTUP_THROTTLED.with(at(cell), startup.readyMs(), share));
                });
    }

    private static Optional<Diagnostic> differentNodes(List<MeasuredCell> cells) {
        List<String> machines = Measurements.machines(
                cells.stream().flatMap(cell -> cell.valid().stream()).toList());
        return machines.size() < 2
                ? Optional.empty()
                : Optional.of(FindingCode.NODES_DIFFER.with(String.join("; ", machines)));
    }

    private static List<Diagnostic> movedTags(List<CellSummary> cells) {
        List<Diagnostic> moved = new ArrayList<>();
        Aggregates.groupBy(cells, cell -> NamedImage.of(cell.settings())).forEach((image, same) -> {
            List<String> digests = same.stream()
                    .flatMap(cell -> cell.imageDigests().stream())
                    .distinct()
                    .toList();
            if (digests.size() > 1) {
                moved.add(TrialCode.IMAGES_DIFFER.with(image.name(), digests));
            }
        });
        return moved;
    }

    private static Optional<Diagnostic> tooShort(List<CellSummary> cells, List<MeasuredCell> measured) {
        ToLongFunction<CellSummary> requests =
                cell -> requireNonNull(cell.requests()).scheduled();
        return cells.stream()
                .filter(cell -> requests.applyAsLong(cell) < PercentileIntervals.MIN_REQUESTS)
                .min(Comparator.comparingLong(requests))
                .map(cell -> {
                    if (measured.stream()
                            .flatMap(each -> each.trials().stream())
                            .anyMatch(trial -> trial.cell().load().rateVaries() || trial.has(K6Code.K6_CLOSED_LOOP))) {
                        double perTrial = (double) requests.applyAsLong(cell) / cell.trials();
                        return FindingCode.TOO_FEW_REPETITIONS.with(
                                PercentileIntervals.MIN_REQUESTS,
                                requests.applyAsLong(cell),
                                Math.ceil(PercentileIntervals.MIN_REQUESTS / perTrial));
                    }
                    double rate = requireNonNull(cell.rate()).offered();
                    long seconds = (long) Math.ceil(PercentileIntervals.MIN_REQUESTS / rate / cell.trials());
                    return FindingCode.RUN_TOO_SHORT.with(
                            PercentileIntervals.MIN_REQUESTS, requests.applyAsLong(cell), cell.trials(), rate, seconds);
                });
    }
}

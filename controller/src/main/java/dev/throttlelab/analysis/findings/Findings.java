package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.MeasuredCell;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.TargetResult;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A few plain sentences on what a run's figures show. Only whole cells are spoken of. */
public final class Findings {
    private static final int LAB_SENTENCES = 12;
    private static final double BUSY_RUNTIME = 0.15;
    private static final double THROTTLED_START = 0.25;

    /** The collector and compiler threads of the JVM, .NET and V8, by the first 15 characters of their names. */
    private static final Pattern RUNTIME_THREAD = Pattern.compile(
            "\\bB?GC\\b|^G1 |^C[12] Compiler|^JVMCI|^VM Thread|^Z(Worker|Driver)|^Shenandoah|^\\.NET Tiered|^V8");

    private Findings() {}

    /** Takes the axes along which cells may be set against each other. */
    public static List<String> of(List<MeasuredCell> measured, List<String> axes, boolean search) {
        List<CellSummary> all = measured.stream().map(MeasuredCell::summary).toList();
        List<CellSummary> whole =
                all.stream().filter(cell -> cell.status() == Status.VALID).toList();
        List<CellSummary> loaded =
                whole.stream().filter(cell -> cell.okLatencyMs() != null).toList();
        List<String> findings = new ArrayList<>();
        long unmeasured = all.size()
                - whole.stream().filter(cell -> !cell.nothingSucceeded()).count();
        if (unmeasured > 0) {
            findings.add(part(unmeasured, all) + " could not be measured in full.");
        }
        if (!search) {
            goals(whole, all).ifPresent(findings::add);
            findings.addAll(AxisEffects.along(axes, loaded));
            findings.addAll(TailFindings.of(loaded));
        }
        whole.stream()
                .flatMap(cell -> Stream.ofNullable(cell.labDetail())
                        .map(lab -> (cell.params().isEmpty() ? "" : cell.id() + ": ") + lab.finding()))
                .limit(LAB_SENTENCES)
                .forEach(findings::add);
        runtimeThreads(loaded).ifPresent(findings::add);
        startup(loaded).ifPresent(findings::add);
        unlikeNodes(measured).ifPresent(findings::add);
        if (!search) {
            howLong(loaded).ifPresent(findings::add);
        }
        return findings;
    }

    /** Opens a sentence with the cell that it is about, unless there is only one. */
    static String at(String id, String sentence) {
        return id.isEmpty() || id.equals("all")
                ? Character.toUpperCase(sentence.charAt(0)) + sentence.substring(1)
                : "At " + id + ", " + sentence;
    }

    static double p99(CellSummary cell) {
        return requireNonNull(cell.latencyMs()).p99();
    }

    static boolean p99IsLowerBound(CellSummary cell) {
        return requireNonNull(cell.latencyMs()).lowerBounds().contains("p99");
    }

    private static String part(long some, List<CellSummary> all) {
        return all.size() == 1
                ? "The only cell"
                : NumberFormats.count(some) + " of " + NumberFormats.count(all.size(), "cell");
    }

    private static Optional<String> goals(List<CellSummary> whole, List<CellSummary> all) {
        if (whole.isEmpty() || whole.get(0).goals().isEmpty()) {
            return Optional.empty();
        }
        long missed = whole.stream()
                .filter(cell -> !cell.goals().stream().allMatch(CellSummary.GoalResult::met))
                .count();
        return Optional.of(
                missed > 0 ? part(missed, all) + " missed a goal." : part(whole.size(), all) + " met every goal.");
    }

    private static Optional<String> runtimeThreads(List<CellSummary> cells) {
        ToDoubleFunction<CellSummary> share = cell ->
                runtimeThreadsOf(cell).mapToDouble(CellSummary.ThreadCpu::share).sum();
        return cells.stream()
                .filter(cell -> share.applyAsDouble(cell) >= BUSY_RUNTIME)
                .max(Comparator.comparingDouble(share))
                .map(cell -> at(
                        cell.id(),
                        "collector and compiler threads ("
                                + runtimeThreadsOf(cell)
                                        .limit(3)
                                        .map(CellSummary.ThreadCpu::name)
                                        .collect(Collectors.joining(", "))
                                + ") took " + NumberFormats.percent(share.applyAsDouble(cell))
                                + " of the CPU time, which counts against any quota. A longer warm-up lets the compiler"
                                + " finish; a larger heap eases the collector."));
    }

    private static Stream<CellSummary.ThreadCpu> runtimeThreadsOf(CellSummary cell) {
        return cell.threads().stream()
                .filter(thread -> RUNTIME_THREAD.matcher(thread.name()).find());
    }

    private static Optional<String> startup(List<CellSummary> cells) {
        return cells.stream()
                .filter(cell -> cell.isUsersService() && cell.startup() != null)
                .max(Comparator.comparingDouble(
                        cell -> requireNonNull(cell.startup()).readyMs()))
                .flatMap(cell -> {
                    CellSummary.Startup startup = requireNonNull(cell.startup());
                    return Optional.ofNullable(startup.throttledShare())
                            .filter(share -> share >= THROTTLED_START)
                            .map(share -> at(
                                    cell.id(),
                                    "start-up took " + NumberFormats.millis(startup.readyMs())
                                            + " and was throttled in "
                                            + NumberFormats.percent(share)
                                            + " of its periods; readiness checks must allow for that."));
                });
    }

    private static Optional<String> unlikeNodes(List<MeasuredCell> cells) {
        List<String> machines = cells.stream()
                .flatMap(cell -> cell.valid().stream())
                .flatMap(measured -> measured.targets().stream())
                .map(TargetResult::machine)
                .distinct()
                .sorted()
                .toList();
        return machines.size() < 2
                ? Optional.empty()
                : Optional.of("Trials ran on unlike nodes (" + String.join("; ", machines)
                        + "), so a difference between cells may be one between nodes.");
    }

    private static Optional<String> howLong(List<CellSummary> cells) {
        ToLongFunction<CellSummary> requests =
                cell -> requireNonNull(cell.requests()).scheduled();
        return cells.stream()
                .filter(cell -> requests.applyAsLong(cell) < PercentileIntervals.MIN_REQUESTS)
                .min(Comparator.comparingLong(requests))
                .map(cell -> {
                    double rate = requireNonNull(cell.rate()).offered();
                    long seconds = (long) Math.ceil(PercentileIntervals.MIN_REQUESTS / rate / cell.trials());
                    return "An interval for p99 needs " + NumberFormats.count(PercentileIntervals.MIN_REQUESTS)
                            + " requests a cell, not "
                            + NumberFormats.count(requests.applyAsLong(cell)) + ": with "
                            + NumberFormats.count(cell.trials(), "trial")
                            + " at " + NumberFormats.brief(rate) + " a second, set load.duration to " + seconds
                            + "s or longer.";
                });
    }
}

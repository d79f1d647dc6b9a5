package dev.throttlelab.analysis.history;

import dev.throttlelab.analysis.comparison.Change;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.comparison.VerdictExplainer;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.stats.ChangePoints;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.text.RequestLists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Follows each cell of each plan over many runs. */
public final class HistoryBuilder {
    /** The chance of marking any shift in a history of pure noise. */
    private static final double FALSE_ALARMS = 0.02;

    private HistoryBuilder() {}

    /** A run's digest, and the name of its folder. */
    public record Stored(String folder, RunDigest digest) {}

    /** What one run measured of one cell, or found by one search. */
    private record Sample(int run, String id, Map<String, String> settings, Map<String, Double> figures) {}

    private record CellSamples(String plan, String id, List<Sample> samples, Map<String, List<History.Point>> points) {}

    public static History of(List<Stored> stored, List<Diagnostic> skipped) {
        List<Stored> runs = stored.stream()
                .sorted(Comparator.comparing((Stored run) -> Instant.parse(run.digest.startedAt()))
                        .thenComparing(Stored::folder))
                .toList();
        Map<String, List<Integer>> byPlan = IntStream.range(0, runs.size())
                .boxed()
                .collect(Collectors.groupingBy(run -> runs.get(run).digest.name(), TreeMap::new, Collectors.toList()));
        List<CellSamples> cells = new ArrayList<>();
        byPlan.forEach((plan, indexes) -> cells.addAll(cells(plan, indexes, runs)));
        double chance = FALSE_ALARMS
                / Math.max(
                        1, cells.stream().mapToInt(cell -> cell.points.size()).sum());

        List<History.Trend> trends = new ArrayList<>();
        List<Diagnostic> findings = new ArrayList<>();
        for (CellSamples cell : cells) {
            List<History.Series> series = new ArrayList<>();
            cell.points.forEach((figure, points) -> {
                List<History.Shift> shifts = shifts(figure, points, chance);
                series.add(new History.Series(figure, points, shifts));
                shifts.forEach(shift -> findings.add(describe(figure, shift, cell, runs)));
            });
            trends.add(new History.Trend(cell.plan, cell.id, series));
        }
        if (findings.isEmpty() && !runs.isEmpty()) {
            boolean enough = cells.stream()
                    .flatMap(cell -> cell.points.values().stream())
                    .anyMatch(points -> points.size() >= 2 * ChangePoints.LASTING);
            findings.add(enough ? Code.NO_SHIFT_FOUND.with() : Code.TOO_FEW_RUNS.with(ChangePoints.LASTING));
        }
        findings.addAll(skipped);
        return new History(
                runs.stream()
                        .map(run -> new History.Run(run.folder, run.digest.startedAt(), run.digest.labels()))
                        .toList(),
                trends,
                findings);
    }

    /** A plan's cells are told apart by every axis that it has ever had, so removing values from an axis keeps the history. */
    private static List<CellSamples> cells(String plan, List<Integer> indexes, List<Stored> runs) {
        Set<String> axes = new LinkedHashSet<>();
        indexes.forEach(run -> axes.addAll(runs.get(run).digest.axes()));
        Map<List<String>, List<Sample>> byIdentity = indexes.stream()
                .flatMap(run -> samples(run, runs.get(run).digest))
                .filter(sample -> !sample.figures.isEmpty())
                .collect(Collectors.groupingBy(
                        sample -> RunComparator.identity(sample.settings, axes),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<CellSamples> cells = new ArrayList<>();
        for (List<Sample> samples : byIdentity.values()) {
            Map<String, List<History.Point>> points = new LinkedHashMap<>();
            samples.forEach(sample ->
                    sample.figures.forEach((figure, value) -> points.computeIfAbsent(figure, key -> new ArrayList<>())
                            .add(new History.Point(sample.run, value))));
            String id = samples.stream()
                    .filter(sample -> runs.get(sample.run).digest.axes().size() == axes.size())
                    .map(Sample::id)
                    .findFirst()
                    .orElseGet(() -> idOf(samples.get(0).settings, axes));
            cells.add(new CellSamples(plan, id, samples, points));
        }
        return cells;
    }

    private static List<History.Shift> shifts(String figure, List<History.Point> points, double chance) {
        double[] values = points.stream().mapToDouble(History.Point::value).toArray();
        DoubleSummaryStatistics range = Arrays.stream(values).summaryStatistics();
        // This offset gives an error rate the same threshold that it has in a comparison.
        double offset = figure.equals(Comparison.ERROR_RATE)
                ? Change.ErrorRate.LEAST / RunComparator.DEFAULT_THRESHOLD
                : range.getMin() > 0 ? 0 : range.getMax() - 2 * range.getMin();
        return ChangePoints.in(values, offset, RunComparator.DEFAULT_THRESHOLD, chance).stream()
                .map(shift -> new History.Shift(
                        points.get(shift.index()).run(),
                        NumberFormats.tidy(shift.before()),
                        NumberFormats.tidy(shift.after()),
                        shift.drift()))
                .toList();
    }

    /** The values that a search tries differ between runs, so only its answer is followed. */
    private static Stream<Sample> samples(int run, RunDigest digest) {
        if (digest.answers().isEmpty()) {
            return digest.cells().stream().map(cell -> new Sample(run, cell.id(), cell.settings(), cell.figures()));
        }
        return digest.answers().stream().map(answer -> {
            Double value = answer.value();
            return new Sample(
                    run,
                    idOf(answer.params(), answer.params().keySet()),
                    answer.params(),
                    value == null ? Map.of() : Map.of("answer_" + answer.dimension(), value));
        });
    }

    private static String idOf(Map<String, String> settings, Set<String> axes) {
        String id = axes.stream()
                .filter(settings::containsKey)
                .map(axis -> axis + "=" + settings.get(axis))
                .collect(Collectors.joining(","));
        return id.isEmpty() ? "all" : id;
    }

    private static Diagnostic describe(String figure, History.Shift shift, CellSamples cell, List<Stored> runs) {
        Stored run = runs.get(shift.run());
        Code code = shift.drift()
                ? Code.FIGURE_DRIFTED
                : shift.after() > shift.before() ? Code.FIGURE_ROSE : Code.FIGURE_FELL;
        List<Sample> upToShift = cell.samples.stream()
                .filter(sample -> sample.run <= shift.run() && sample.figures.containsKey(figure))
                .toList();
        Sample first = upToShift.get(upToShift.size() - 1);
        Sample previous = upToShift.get(Math.max(0, upToShift.size() - 2));
        List<String> changed = new ArrayList<>(RunComparator.differences(previous.settings, first.settings));
        changed.addAll(
                RunComparator.differences(runs.get(previous.run).digest.environment(), run.digest.environment()));
        changed.replaceAll(RequestLists::readable);
        String where = run.folder + VerdictExplainer.labels(run.digest.labels());
        return Code.SHIFT_FOUND.with(
                cell.plan,
                cell.id,
                VerdictExplainer.movement(code, figure, shift.before(), shift.after()),
                shift.drift() ? null : where,
                shift.drift() ? where : null,
                changed.isEmpty() ? null : changed);
    }
}

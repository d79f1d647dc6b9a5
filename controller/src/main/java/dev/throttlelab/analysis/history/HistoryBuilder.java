package dev.throttlelab.analysis.history;

import static dev.throttlelab.stats.Aggregates.groupBy;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.comparison.VerdictExplainer;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.ComparisonCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.stats.ChangePoints;
import dev.throttlelab.text.RequestLists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows each cell of each plan over many runs. */
public final class HistoryBuilder {
    /** The chance of marking any shift in a history of pure noise. */
    private static final double FALSE_ALARMS = 0.02;

    private HistoryBuilder() {}

    /** A run's digest, the name of its folder, and when it was accepted. */
    public record Stored(
            String folder, RunDigest digest, @Nullable Instant accepted) {}

    /** What one run measured of one cell, or found by one search. */
    private record Sample(
            int run,
            String id,
            Map<String, String> settings,
            List<Reading> readings,
            @Nullable String gap) {}

    private record CellSamples(String plan, String id, List<Sample> samples, Collection<SeriesBuilder> series) {}

    public static History of(List<Stored> stored, List<Diagnostic> skipped, double threshold) {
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
                        1, cells.stream().mapToInt(cell -> cell.series.size()).sum());

        List<History.Trend> trends = new ArrayList<>();
        List<Diagnostic> findings = new ArrayList<>();
        for (CellSamples cell : cells) {
            int accepted = requireNonNull(byPlan.get(cell.plan)).stream()
                    .filter(run -> runs.get(run).accepted != null)
                    .max(Comparator.comparing(run -> requireNonNull(runs.get(run).accepted)))
                    .orElse(-1);
            List<History.Series> series = cell.series.stream()
                    .map(each -> each.build(threshold, chance, accepted))
                    .toList();
            series.forEach(each -> each.shifts().forEach(shift -> findings.add(describe(each, shift, cell, runs))));
            trends.add(new History.Trend(cell.plan, cell.id, series));
        }
        if (findings.isEmpty() && !runs.isEmpty()) {
            boolean enough = cells.stream()
                    .flatMap(cell -> cell.series.stream())
                    .anyMatch(series -> series.trusted().size() >= 2 * ChangePoints.LASTING);
            findings.add(
                    enough
                            ? ComparisonCode.NO_SHIFT_FOUND.with()
                            : ComparisonCode.TOO_FEW_RUNS.with(ChangePoints.LASTING));
        }
        List<History.Run> listed = runs.stream().map(HistoryBuilder::run).toList();
        long withGaps = listed.stream().filter(run -> !run.gaps().isEmpty()).count();
        if (withGaps > 0) {
            findings.add(ComparisonCode.RUNS_WITH_GAPS.with(withGaps, listed.size()));
        }
        findings.addAll(skipped);
        return new History(listed, trends, findings);
    }

    private static History.Run run(Stored run) {
        List<History.Gap> gaps = samples(0, run.digest)
                .flatMap(sample -> Stream.ofNullable(sample.gap).map(reason -> new History.Gap(sample.id, reason)))
                .toList();
        return new History.Run(
                run.folder, run.digest.name(), run.digest.startedAt(), run.digest.labels(), run.accepted != null, gaps);
    }

    /** A plan's cells are told apart by every axis that it has ever had, so removing values from an axis keeps the history. */
    private static List<CellSamples> cells(String plan, List<Integer> indexes, List<Stored> runs) {
        Set<String> axes = new LinkedHashSet<>();
        indexes.forEach(run -> axes.addAll(runs.get(run).digest.axes()));
        List<Sample> all = indexes.stream()
                .flatMap(run -> samples(run, runs.get(run).digest))
                .filter(sample -> !sample.readings.isEmpty())
                .toList();
        List<CellSamples> cells = new ArrayList<>();
        for (List<Sample> samples : groupBy(all, sample -> RunComparator.identity(sample.settings, axes))
                .values()) {
            Map<List<@Nullable String>, SeriesBuilder> series = new LinkedHashMap<>();
            for (Sample sample : samples) {
                sample.readings.forEach(reading -> series.computeIfAbsent(
                                Arrays.asList(reading.figure(), reading.request()), key -> new SeriesBuilder(reading))
                        .add(sample.run, reading));
            }
            String id = samples.stream()
                    .filter(sample -> runs.get(sample.run).digest.axes().size() == axes.size())
                    .map(Sample::id)
                    .findFirst()
                    .orElseGet(() -> idOf(samples.get(0).settings, axes));
            cells.add(new CellSamples(plan, id, samples, series.values()));
        }
        return cells;
    }

    /** The values that a search tries differ between runs, so only its answer is followed. */
    private static Stream<Sample> samples(int run, RunDigest digest) {
        if (digest.answers().isEmpty()) {
            return digest.cells().stream()
                    .map(cell -> new Sample(run, cell.id(), cell.settings(), cell.readings(), cell.gap()));
        }
        return digest.answers().stream()
                .map(answer -> new Sample(
                        run,
                        idOf(answer.params(), answer.params().keySet()),
                        answer.params(),
                        answer.readings(),
                        answer.gap()));
    }

    private static String idOf(Map<String, String> settings, Set<String> axes) {
        String id = axes.stream()
                .filter(settings::containsKey)
                .map(axis -> axis + "=" + settings.get(axis))
                .collect(Collectors.joining(","));
        return id.isEmpty() ? "all" : id;
    }

    private static Diagnostic describe(
            History.Series series, History.Shift shift, CellSamples cell, List<Stored> runs) {
        Stored run = runs.get(shift.run());
        Code code = shift.drift()
                ? ComparisonCode.FIGURE_DRIFTED
                : shift.after() > shift.before() ? ComparisonCode.FIGURE_ROSE : ComparisonCode.FIGURE_FELL;
        List<Sample> upToShift = cell.samples.stream()
                .filter(sample -> sample.run <= shift.run()
                        && series.points().stream()
                                .anyMatch(point -> point.run() == sample.run && point.doubt() == null))
                .toList();
        Sample first = upToShift.get(upToShift.size() - 1);
        Sample previous = upToShift.get(Math.max(0, upToShift.size() - 2));
        List<String> changed = new ArrayList<>(RunComparator.differences(previous.settings, first.settings));
        changed.addAll(
                RunComparator.differences(runs.get(previous.run).digest.environment(), run.digest.environment()));
        changed.replaceAll(RequestLists::readable);
        String where = run.folder + VerdictExplainer.labels(run.digest.labels());
        return ComparisonCode.SHIFT_FOUND.with(
                cell.plan,
                cell.id,
                VerdictExplainer.movement(code, series.figure(), series.request(), shift.before(), shift.after()),
                shift.drift() ? null : where,
                shift.drift() ? where : null,
                changed.isEmpty() ? null : changed);
    }
}

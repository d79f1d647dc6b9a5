package dev.throttlelab.analysis.history;

import dev.throttlelab.analysis.comparison.Change;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.comparison.VerdictExplainer;
import dev.throttlelab.stats.ChangePoints;
import dev.throttlelab.text.NumberFormats;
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

    /** A run's digest, and the folder that it is known by. */
    public record Stored(String folder, RunDigest digest) {}

    /** What one run measured of one cell, or found by one search. */
    private record Sighting(int run, String id, Map<String, String> settings, Map<String, Double> figures) {}

    private record Track(String plan, String id, List<Sighting> sightings, Map<String, List<History.Point>> points) {}

    public static History of(List<Stored> stored, List<String> skipped) {
        List<Stored> runs = stored.stream()
                .sorted(Comparator.comparing((Stored run) -> Instant.parse(run.digest.startedAt()))
                        .thenComparing(Stored::folder))
                .toList();
        Map<String, List<Integer>> byPlan = IntStream.range(0, runs.size())
                .boxed()
                .collect(Collectors.groupingBy(run -> runs.get(run).digest.name(), TreeMap::new, Collectors.toList()));
        List<Track> tracks = new ArrayList<>();
        byPlan.forEach((plan, indexes) -> tracks.addAll(tracks(plan, indexes, runs)));
        double chance = FALSE_ALARMS
                / Math.max(
                        1,
                        tracks.stream().mapToInt(track -> track.points.size()).sum());

        List<History.Trend> trends = new ArrayList<>();
        List<String> findings = new ArrayList<>();
        for (Track track : tracks) {
            List<History.Series> series = new ArrayList<>();
            track.points.forEach((figure, points) -> {
                List<History.Shift> shifts = shifts(figure, points, chance);
                series.add(new History.Series(figure, points, shifts));
                shifts.forEach(shift ->
                        findings.add(track.plan + ", " + track.id + ": " + describe(figure, shift, track, runs)));
            });
            trends.add(new History.Trend(track.plan, track.id, series));
        }
        if (findings.isEmpty() && !runs.isEmpty()) {
            boolean enough = tracks.stream()
                    .flatMap(track -> track.points.values().stream())
                    .anyMatch(points -> points.size() >= 2 * ChangePoints.LASTING);
            findings.add(
                    enough
                            ? "No lasting shift was found."
                            : "Too few runs to find a shift: it takes " + ChangePoints.LASTING + " before it and "
                                    + ChangePoints.LASTING + " after.");
        }
        return new History(
                runs.stream()
                        .map(run -> new History.Run(run.folder, run.digest.startedAt(), run.digest.labels()))
                        .toList(),
                trends,
                findings,
                skipped);
    }

    /** A plan's cells are told apart by every axis that it has ever had, so narrowing one keeps its history. */
    private static List<Track> tracks(String plan, List<Integer> indexes, List<Stored> runs) {
        Set<String> axes = new LinkedHashSet<>();
        indexes.forEach(run -> axes.addAll(runs.get(run).digest.axes()));
        Map<List<String>, List<Sighting>> byIdentity = indexes.stream()
                .flatMap(run -> sightings(run, runs.get(run).digest))
                .filter(sighting -> !sighting.figures.isEmpty())
                .collect(Collectors.groupingBy(
                        sighting -> RunComparator.identity(sighting.settings, axes),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<Track> tracks = new ArrayList<>();
        for (List<Sighting> sightings : byIdentity.values()) {
            Map<String, List<History.Point>> points = new LinkedHashMap<>();
            sightings.forEach(sighting ->
                    sighting.figures.forEach((figure, value) -> points.computeIfAbsent(figure, key -> new ArrayList<>())
                            .add(new History.Point(sighting.run, value))));
            String id = sightings.stream()
                    .filter(sighting -> runs.get(sighting.run).digest.axes().size() == axes.size())
                    .map(Sighting::id)
                    .findFirst()
                    .orElseGet(() -> spelt(sightings.get(0).settings, axes));
            tracks.add(new Track(plan, id, sightings, points));
        }
        return tracks;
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

    /** The values that a search tries differ from night to night; its answer is what has a history. */
    private static Stream<Sighting> sightings(int run, RunDigest digest) {
        if (digest.answers().isEmpty()) {
            return digest.cells().stream().map(cell -> new Sighting(run, cell.id(), cell.settings(), cell.figures()));
        }
        return digest.answers().stream().map(answer -> {
            Double value = answer.value();
            return new Sighting(
                    run,
                    spelt(answer.params(), answer.params().keySet()),
                    answer.params(),
                    value == null ? Map.of() : Map.of("answer_" + answer.dimension(), value));
        });
    }

    private static String spelt(Map<String, String> settings, Set<String> axes) {
        String id = axes.stream()
                .filter(settings::containsKey)
                .map(axis -> axis + "=" + settings.get(axis))
                .collect(Collectors.joining(","));
        return id.isEmpty() ? "all" : id;
    }

    private static String describe(String figure, History.Shift shift, Track track, List<Stored> runs) {
        Stored run = runs.get(shift.run());
        String verb = shift.drift() ? "drifted" : shift.after() > shift.before() ? "rose" : "fell";
        List<Sighting> upToShift = track.sightings.stream()
                .filter(sighting -> sighting.run <= shift.run() && sighting.figures.containsKey(figure))
                .toList();
        Sighting first = upToShift.get(upToShift.size() - 1);
        Sighting previous = upToShift.get(Math.max(0, upToShift.size() - 2));
        List<String> changed = new ArrayList<>(RunComparator.differences(previous.settings, first.settings));
        changed.addAll(
                RunComparator.differences(runs.get(previous.run).digest.environment(), run.digest.environment()));
        return VerdictExplainer.movement(figure, verb, shift.before(), shift.after())
                + (shift.drift() ? ", starting around " : " at ") + run.folder
                + VerdictExplainer.labels(run.digest.labels()) + "."
                + (changed.isEmpty()
                        ? ""
                        : " The plan or environment changed there too: " + String.join("; ", changed) + ".");
    }
}

package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cell of a run with all its trials, and the figures made from them. */
public record MeasuredCell(CellSummary summary, List<Trial> trials) {
    /** By repetition, so that two cells' trials pair up. */
    public List<Measurement> valid() {
        return Measurements.valid(trials.stream()
                .sorted(Comparator.comparingInt(Trial::repetition))
                .toList());
    }

    /** A cell with its trials, and how many repetitions make it whole; 0 where whatever ran is all that was wanted. */
    public record Unsummed(StoredCell cell, List<Trial> trials, int repetitions) {}

    /** A sweep's cells in the plan's order; for a search, the values tried for each origin, lowest first. */
    public static List<MeasuredCell> allOf(StoredRun run) {
        return allOf(run, Map.of());
    }

    /** As above, with the model's predictions by cell id. */
    public static List<MeasuredCell> allOf(StoredRun run, Map<String, CellSummary.Prediction> predictions) {
        List<Goal> goals =
                run.manifest().goals().stream().map(GoalParser::parse).toList();
        return unsummed(run)
                .map(each -> new MeasuredCell(
                        CellSummarizer.of(
                                each.cell, each.trials, goals, each.repetitions, predictions.get(each.cell.id())),
                        each.trials))
                .toList();
    }

    public static Stream<Unsummed> unsummed(StoredRun run) {
        Manifest manifest = run.manifest();
        Map<String, List<Trial>> byOrigin = run.trials().stream().collect(Collectors.groupingBy(Trial::origin));
        Search search = manifest.search();
        return manifest.cells().stream().flatMap(origin -> {
            List<Trial> trials = byOrigin.getOrDefault(origin.id(), List.of());
            return search == null
                    ? Stream.of(new Unsummed(origin, trials, manifest.repetitions()))
                    : tried(search, trials);
        });
    }

    private static Stream<Unsummed> tried(Search search, List<Trial> trials) {
        return trials.stream()
                .collect(Collectors.groupingBy(trial -> trial.cell().id(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(attempts -> new Unsummed(attempts.get(0).cell(), attempts, 0))
                .sorted(Comparator.comparingDouble(
                        each -> each.cell.params().get(search.dimension().key()) instanceof Number value
                                ? value.doubleValue()
                                : 0));
    }
}

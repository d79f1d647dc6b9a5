package dev.throttlelab.analysis.cell;

import static dev.throttlelab.stats.Aggregates.groupBy;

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
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cell of a run with all its trials, and the figures made from them. */
public record MeasuredCell(CellSummary summary, List<Trial> trials) {
    /** The valid measurements by repetition, so that two cells' trials pair up. */
    public List<Measurement> valid() {
        return Measurements.valid(trials.stream()
                .sorted(Comparator.comparingInt(Trial::repetition))
                .toList());
    }

    /** A cell with its trials, and the number of repetitions planned; 0 in a search. */
    public record CellTrials(StoredCell cell, List<Trial> trials, int repetitions) {}

    /** A sweep's cells in the plan's order; for a search, the values searchedCells for each origin, lowest first. */
    public static List<MeasuredCell> allOf(StoredRun run) {
        return allOf(run, Map.of());
    }

    /** As above, with the model's predictions by cell id. */
    public static List<MeasuredCell> allOf(StoredRun run, Map<String, CellSummary.Prediction> predictions) {
        List<Goal> goals =
                run.manifest().goals().stream().map(GoalParser::parse).toList();
        return trialsByCell(run)
                .map(each -> new MeasuredCell(
                        CellSummarizer.of(
                                each.cell, each.trials, goals, each.repetitions, predictions.get(each.cell.id())),
                        each.trials))
                .toList();
    }

    public static Stream<CellTrials> trialsByCell(StoredRun run) {
        Manifest manifest = run.manifest();
        Map<String, List<Trial>> byOrigin = run.trials().stream().collect(Collectors.groupingBy(Trial::origin));
        Search search = manifest.search();
        return manifest.cells().stream().flatMap(origin -> {
            List<Trial> trials = byOrigin.getOrDefault(origin.id(), List.of());
            return search == null
                    ? Stream.of(new CellTrials(origin, trials, manifest.repetitions()))
                    : searchedCells(search, trials);
        });
    }

    private static Stream<CellTrials> searchedCells(Search search, List<Trial> trials) {
        return groupBy(trials, trial -> trial.cell().id()).values().stream()
                .map(attempts -> new CellTrials(attempts.get(0).cell(), attempts, 0))
                .sorted(Comparator.comparingDouble(
                        each -> each.cell.params().get(search.dimension().key()) instanceof Number value
                                ? value.doubleValue()
                                : 0));
    }
}

package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A cell of a run with all its trials, and the figures made from them. */
public record MeasuredCell(CellSummary summary, List<Trial> trials) {
    /** The valid measurements by repetition, so that two cells' trials pair up. */
    public List<Measurement> valid() {
        return Measurements.valid(trials.stream()
                .sorted(Comparator.comparingInt(Trial::repetition))
                .toList());
    }

    /** Whether its trials are a gate's slices, several to a start of the target. */
    public boolean isSliced() {
        return trials.stream().anyMatch(trial -> trial.purpose() == Trial.Purpose.GATE);
    }

    /** A run's cells, in the order of {@link CellTrials#allOf}. */
    public static List<MeasuredCell> allOf(StoredRun run) {
        return allOf(run, Map.of());
    }

    /** As above, with the model's predictions by cell id. */
    public static List<MeasuredCell> allOf(StoredRun run, Map<String, CellSummary.Prediction> predictions) {
        List<Goal> goals =
                run.manifest().goals().stream().map(GoalParser::parse).toList();
        return CellTrials.allOf(run)
                .parallel()
                .map(each -> new MeasuredCell(
                        run.manifest().watched()
                                ? WatchSummarizer.of(each)
                                : CellSummarizer.of(
                                        each,
                                        Today.of(run, each).resolve(goals),
                                        predictions.get(each.cell().id())),
                        each.trials()))
                .toList();
    }
}

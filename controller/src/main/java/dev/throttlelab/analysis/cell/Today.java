package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.util.List;

/** The valid windows of a system under the limits that it has today. They are no cell of the run. */
public record Today(List<Measurement> measured) {
    /** Takes the trials of one search. */
    public static Today among(List<Trial> trials) {
        return new Today(Measurements.valid(trials.stream()
                .filter(trial -> trial.purpose() == Trial.Purpose.TODAY)
                .toList()));
    }

    /** A search measures its own today. In a sweep, the cells that differ only in their limits share one. */
    static Today of(StoredRun run, CellTrials cell) {
        return among(run.trials().stream()
                .filter(trial -> trial.purpose() == Trial.Purpose.TODAY)
                .filter(trial -> run.manifest().search() == null
                        ? trial.cell()
                                .params()
                                .equals(Cells.withoutLimits(cell.cell().params()))
                        : trial.origin().equals(cell.trials().get(0).origin()))
                .toList());
    }

    /** Gives each goal against today its bound, unless today's figure is unknown or is only the timeout of failures. */
    public List<Goal> resolve(List<Goal> goals) {
        return goals.stream()
                .map(goal -> {
                    if (!goal.awaitsToday()) {
                        return goal;
                    }
                    Latencies own = TrialLatencies.boundedBy(goal, measured);
                    return own.count() == 0 || own.isLowerBound(goal.percentile())
                            ? goal
                            : goal.against(own.percentileMs(goal.percentile()));
                })
                .toList();
    }
}

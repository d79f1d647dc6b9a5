package dev.throttlelab.analysis.cell;

import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.K6Code;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.function.Consumer;

/** Withholds the goals that a closed-loop k6 script seems to meet. */
final class ClosedLoopGoals {
    private ClosedLoopGoals() {}

    /** A closed loop eases off when the target is slow. It can miss a goal that depends on the load, but not meet one. */
    static CellSummary.GoalResult judged(
            Goal goal, CellSummary.GoalResult result, List<Trial> trials, Consumer<Diagnostic> warnings) {
        boolean followsLoad = goal.needsSteadyState() || goal.metric() == Goal.Metric.THROTTLED;
        if (!result.met() || !followsLoad || trials.stream().noneMatch(trial -> trial.has(K6Code.K6_CLOSED_LOOP))) {
            return result;
        }
        warnings.accept(K6Code.GOAL_ON_CLOSED_LOOP.with(goal.text()));
        return new CellSummary.GoalResult(goal.text(), goal.request(), false, false, result.value());
    }
}

package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.cell.CellSummary.GoalResult;
import dev.throttlelab.analysis.trial.TrialWarnings;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates goals on a cell's measured values.
 *
 * @param complete whether the cell is valid; one that is not meets no goal, whatever its figures so far
 * @param warnings receives a warning wherever the data leaves a verdict uncertain
 */
record GoalEvaluator(
        Latencies latencies,
        List<List<Latencies>> secondsByTrial,
        CellSummary.@Nullable Cpu cpu,
        boolean frozenByParent,
        boolean complete,
        Consumer<Diagnostic> warnings) {

    GoalResult evaluate(Goal goal) {
        long count = latencies.count();
        return switch (goal.metric()) {
            case LATENCY -> count == 0 ? result(goal, null) : latency(goal);
            case ERRORS ->
                result(goal, count == 0 ? null : NumberFormats.tidy((double) (count - latencies.okCount()) / count));
            case CPU_PER_REQUEST -> result(goal, cpu == null ? null : cpu.perRequestMs());
            case THROTTLED -> throttled(goal);
        };
    }

    private GoalResult throttled(Goal goal) {
        if (cpu == null || frozenByParent) {
            return result(goal, null);
        }
        return cpu.quotaUs() == null || Objects.equals(cpu.nrPeriods(), 0L)
                ? new GoalResult(goal.text(), complete, null)
                : result(goal, cpu.throttledShare());
    }

    private GoalResult latency(Goal goal) {
        double value = latencies.percentileMs(goal.percentile());
        if (latencies.isLowerBound(goal.percentile())) {
            if (goal.allows(value)) {
                warnings.accept(Code.GOAL_ON_FAILURES.with(goal.text()));
            }
            return new GoalResult(goal.text(), false, value);
        }
        TrialWarnings.tooFew(latencies.count(), goal.percentile()).ifPresent(warnings);
        PercentileIntervals.Interval interval = PercentileIntervals.of(latencies, secondsByTrial, goal.percentile());
        Double low = interval.lowMs();
        Double high = interval.highMs();
        boolean couldMeet = low == null || goal.allows(low);
        if (complete && goal.percentile() < 100 && couldMeet && (high == null || !goal.allows(high))) {
            warnings.accept(Code.GOAL_UNCERTAIN.with(goal.text(), high == null));
        }
        return result(goal, value);
    }

    private GoalResult result(Goal goal, @Nullable Double value) {
        if (value == null && complete) {
            warnings.accept(Code.GOAL_UNMEASURED.with(goal.text()));
        }
        return new GoalResult(goal.text(), complete && value != null && goal.allows(value), value);
    }
}

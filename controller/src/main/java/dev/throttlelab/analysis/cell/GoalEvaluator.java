package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.cell.CellSummary.GoalResult;
import dev.throttlelab.analysis.trial.TrialWarnings;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Judges a cell's goals on its measured values, and says where the data leaves a verdict in doubt. */
final class GoalEvaluator {
    private final List<GoalResult> results = new ArrayList<>();
    private final List<Diagnostic> warnings = new ArrayList<>();
    private final Latencies latencies;
    private final List<List<Latencies>> secondsByTrial;
    private final CellSummary.@Nullable Cpu cpu;
    private final boolean frozenByParent;
    private final boolean whole;

    /** A cell that is not whole meets no goal, whatever its figures so far. */
    GoalEvaluator(
            List<Goal> goals,
            Latencies latencies,
            List<List<Latencies>> secondsByTrial,
            CellSummary.@Nullable Cpu cpu,
            boolean frozenByParent,
            boolean whole) {
        this.frozenByParent = frozenByParent;
        this.latencies = latencies;
        this.secondsByTrial = secondsByTrial;
        this.cpu = cpu;
        this.whole = whole;
        goals.forEach(goal -> results.add(judge(goal)));
    }

    List<GoalResult> results() {
        return List.copyOf(results);
    }

    List<Diagnostic> warnings() {
        return warnings;
    }

    private GoalResult judge(Goal goal) {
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
                ? new GoalResult(goal.text(), whole, null)
                : result(goal, cpu.throttledShare());
    }

    private GoalResult latency(Goal goal) {
        double value = latencies.percentileMs(goal.percentile());
        if (latencies.isLowerBound(goal.percentile())) {
            if (goal.allows(value)) {
                warnings.add(Code.GOAL_ON_FAILURES.with(goal.text()));
            }
            return new GoalResult(goal.text(), false, value);
        }
        TrialWarnings.tooFew(latencies.count(), goal.percentile()).ifPresent(warnings::add);
        PercentileIntervals.Interval interval = PercentileIntervals.of(latencies, secondsByTrial, goal.percentile());
        Double low = interval.lowMs();
        Double high = interval.highMs();
        boolean couldMeet = low == null || goal.allows(low);
        if (whole && goal.percentile() < 100 && couldMeet && (high == null || !goal.allows(high))) {
            warnings.add(Code.GOAL_UNCERTAIN.with(goal.text(), high == null));
        }
        return result(goal, value);
    }

    private GoalResult result(Goal goal, @Nullable Double value) {
        if (value == null && whole) {
            warnings.add(Code.GOAL_UNMEASURED.with(goal.text()));
        }
        return new GoalResult(goal.text(), whole && value != null && goal.allows(value), value);
    }
}

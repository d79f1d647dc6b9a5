package dev.throttlelab.analysis.cell;

import static dev.throttlelab.stats.Aggregates.maxOf;

import dev.throttlelab.analysis.cell.CellSummary.GoalResult;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.analysis.trial.TrialWarnings;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.stats.ShareInterval;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ReplicaResult;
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
        List<Measurement> valid,
        CellIntervals intervals,

        CellSummary.@Nullable Cpu cpu,
        boolean backlogGrows,
        boolean complete,
        Consumer<Diagnostic> warnings) {

    /** Starts of one service differ by about this factor. */
    private static final double START_SPREAD = 1.1;

    GoalResult evaluate(Goal goal) {
        Latencies own = goal.request() == null ? intervals.latencies() : TrialLatencies.boundedBy(goal, valid);
        long count = own.count();
        if (goal.awaitsToday()) {
            warnings.accept(TrialCode.GOAL_WITHOUT_TODAY.with(goal.text()));
            return new GoalResult(
                    goal.text(), goal.request(), false, false, count == 0 ? null : own.percentileMs(goal.percentile()));
        }
        return switch (goal.metric()) {
            case LATENCY -> count == 0 ? result(goal, null, true) : latency(goal, own);
            case ERRORS ->
                share(
                        goal,
                        count == 0 ? null : NumberFormats.tidy((double) (count - own.okCount()) / count),
                        intervals.errors(goal));
            case CPU_PER_REQUEST -> varyingByStart(goal, cpu == null ? null : cpu.perRequestMs());
            case THROTTLED -> throttled(goal);
            case STARTUP -> startup(goal);
        };
    }

    /** The slowest start decides, since a probe ends any one that is too slow. */
    private GoalResult startup(Goal goal) {
        List<ReplicaResult.Start> starts = Measurements.starts(valid);
        return varyingByStart(
                goal,
                starts.isEmpty() ? null : NumberFormats.tidy(maxOf(starts, ReplicaResult.Start::readyNanos) / 1e6));
    }

    private GoalResult varyingByStart(Goal goal, @Nullable Double value) {
        return result(
                goal,
                value,
                value != null && (goal.allows(value * START_SPREAD) || !goal.allows(value / START_SPREAD)));
    }

    /** No interval ends at zero, so a goal that allows nothing goes by its figure. */
    private GoalResult share(Goal goal, @Nullable Double value, ShareInterval interval) {
        boolean straddles = goal.bound() > 0
                && !(backlogGrows && goal.needsSteadyState())
                && goal.allows(interval.low())
                && !goal.allows(interval.high());
        if (complete && value != null && straddles && !lacksLoad(goal)) {
            warnings.accept(TrialCode.GOAL_UNCERTAIN.with(goal.text(), false));
        }
        return result(goal, value, !straddles);
    }

    private GoalResult throttled(Goal goal) {
        if (cpu == null || Measurements.probes(valid).stream().anyMatch(ProbeResult::frozenByParent)) {
            return result(goal, null, true);
        }
        return cpu.quotaUs() == null || Objects.equals(cpu.nrPeriods(), 0L)
                ? new GoalResult(goal.text(), null, complete, complete, null)
                : share(goal, cpu.throttledShare(), intervals.throttled());
    }

    private GoalResult latency(Goal goal, Latencies own) {
        double value = own.percentileMs(goal.percentile());
        if (own.isLowerBound(goal.percentile())) {
            if (goal.allows(value)) {
                warnings.accept(TrialCode.GOAL_ON_FAILURES.with(goal.text()));
            }
            return new GoalResult(goal.text(), goal.request(), false, complete, value);
        }
        TrialWarnings.tooFew(own.count(), goal.percentile())
                .filter(any -> goal.request() == null)
                .ifPresent(warnings);
        PercentileIntervals.Interval interval = intervals.of(goal, own);

        Double low = interval.lowMs();
        Double high = interval.highMs();
        boolean straddles = goal.percentile() < 100
                && !backlogGrows
                && (low == null || goal.allows(low))
                && (high == null || !goal.allows(high));
        if (complete && straddles && !lacksLoad(goal)) {
            warnings.accept(TrialCode.GOAL_UNCERTAIN.with(goal.text(), high == null));
        }
        return result(goal, value, !straddles);
    }

    private GoalResult result(Goal goal, @Nullable Double value, boolean decided) {
        if (value == null && complete) {
            warnings.accept(TrialCode.GOAL_UNMEASURED.with(goal.text()));
        }
        boolean allowed =
                value != null && goal.allows(value) && !(backlogGrows && goal.needsSteadyState()) && !lacksLoad(goal);
        return new GoalResult(
                goal.text(),
                goal.request(),
                complete && allowed,
                complete && value != null && (decided || lacksLoad(goal)),
                value);
    }

    private boolean lacksLoad(Goal goal) {
        return goal.needsWholeLoad() && Measurements.counts(valid).lightenedLoad();
    }
}

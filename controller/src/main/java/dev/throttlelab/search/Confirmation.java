package dev.throttlelab.search;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.stats.PercentileIntervals;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.commons.statistics.distribution.BetaDistribution;

/** Confirms a value on requests that the search has not seen: the whole 95% interval must meet every goal. */
final class Confirmation {
    private static final double ONE_SIDED_ALPHA = 0.025;
    private static final Duration MAX_DURATION = Duration.ofDays(1);

    private static final double STEP_AFTER_MISS = Math.log(1.05);

    /** After a confirmation that met the goals, but whose interval did not. The next one is also longer. */
    private static final double STEP_AFTER_INCONCLUSIVE = Math.log(1.02);

    /** The largest margin above the value at which the model just meets the goals. */
    private static final double MAX_MARGIN = Math.log(1.08);

    /** The largest step that the model may choose: one too small only costs a trial, but one too large inflates the answer. */
    private static final double MAX_STEP = Math.log(1.13);

    /** About this share of the requests beyond a percentile also lie beyond its interval's upper bound. */
    private static final double TAIL_BEYOND_BOUND = 0.3;

    private static final double DURATION_GROWTH = 3;
    private static final double MAX_DURATION_GROWTH = 9;

    private Confirmation() {}

    /**
     * The cell that confirms a value: long enough for an upper bound on every goal. After an inconclusive
     * confirmation it is longer, as far as half of the remaining budget allows, since a narrower interval wastes
     * less CPU than a higher limit.
     */
    static Cell cell(SearchState state, double value) {
        Cell cell = state.range.cellAt(state.origin, value);
        long requests = state.goals.stream()
                .mapToLong(Confirmation::requestsNeeded)
                .reduce(PercentileIntervals.MIN_REQUESTS, Math::max);
        double least = Math.max(
                requests / cell.load().profile().meanRate(),
                cell.load().duration().toNanos() / 1e9);
        long inconclusive =
                state.confirmations().stream().filter(Observation::met).count();
        double wanted = least * Math.min(MAX_DURATION_GROWTH, Math.pow(DURATION_GROWTH, (double) inconclusive));
        long seconds = (long) Math.ceil(Math.max(least, Math.min(wanted, state.leftMillis() / 2000.0)));
        return Cells.with(cell, "load.duration", Math.min(seconds, MAX_DURATION.toSeconds()) + "s");
    }

    private static long requestsNeeded(Goal goal) {
        if (goal.metric() == Goal.Metric.LATENCY && goal.percentile() < 100) {
            return PercentileIntervals.requestsNeeded(goal.percentile());
        }
        // With no error at all, the upper bound is 3.7 over the number of requests.
        return goal.metric() == Goal.Metric.ERRORS && goal.bound() > 0 ? (long) Math.ceil(4 / goal.bound()) : 0;
    }

    static boolean holds(List<Goal> goals, Observation trial) {
        return trial.met()
                && trial.counts().scheduled() >= PercentileIntervals.MIN_REQUESTS
                && goals.stream().allMatch(goal -> holds(goal, trial));
    }

    /** A maximum, a mean CPU time and a share of zero have no such interval, so the measured value decides. */
    private static boolean holds(Goal goal, Observation trial) {
        CellSummary.Cpu cpu = trial.summary().cpu();
        return switch (goal.metric()) {
            case LATENCY -> {
                Double high = TrialLatencies.interval(List.of(trial.trial()), goal.percentile())
                        .highMs();
                yield goal.percentile() >= 100 || (high != null && goal.allows(high));
            }
            case ERRORS ->
                shareHolds(goal, trial.counts().unsuccessful(), trial.counts().scheduled());
            case THROTTLED ->
                cpu == null
                        || shareHolds(
                                goal,
                                requireNonNullElse(cpu.nrThrottled(), 0L),
                                requireNonNullElse(cpu.nrPeriods(), 0L));
            case CPU_PER_REQUEST -> true;
        };
    }

    /** A target that was never throttled cannot do better, however few its periods. */
    private static boolean shareHolds(Goal goal, long part, long whole) {
        return part == 0
                || (part < whole
                        && goal.allows(BetaDistribution.of(part + 1.0, (double) (whole - part))
                                .inverseSurvivalProbability(ONE_SIDED_ALPHA)));
    }

    /**
     * The value to confirm next: the bracket's end, or a step up from the last one that failed, or higher where the
     * model says that the interval would not fit. From the third failure on, each step is twice the last. The
     * loosest value is tried twice; then this is empty.
     */
    static OptionalDouble next(SearchState state, Optional<CorrectedModel> model) {
        SearchRange range = state.range;
        List<Observation> failed = state.confirmations();
        if (failed.stream()
                        .filter(trial -> state.value(trial) == range.loosest())
                        .count()
                >= 2) {
            return OptionalDouble.empty();
        }
        Observation last = failed.isEmpty() ? state.best().orElseThrow() : failed.get(failed.size() - 1);
        double from = state.level(last);
        double growth = Math.pow(2, Math.max(0, failed.size() - 2));
        boolean inconclusive = !failed.isEmpty() && last.met();
        double least =
                failed.isEmpty() ? from : from + growth * (inconclusive ? STEP_AFTER_INCONCLUSIVE : STEP_AFTER_MISS);
        double most = Math.min(range.level(range.loosest()), inconclusive ? least : from + growth * MAX_STEP);
        double level = least;
        if (model.isPresent() && least < most) {
            double justMet = model.get().longRunBoundary(from - MAX_MARGIN, most, state.goals);
            List<Goal> stricter =
                    state.goals.stream().map(Confirmation::stricter).toList();
            level = Math.max(
                    least, model.get().longRunBoundary(justMet, Math.min(most, justMet + MAX_MARGIN), stricter));
        }
        return OptionalDouble.of(level == from ? state.value(last) : range.atLeast(level));
    }

    /** What the measured value must meet for its interval to meet the goal. */
    private static Goal stricter(Goal goal) {
        return switch (goal.metric()) {
            case LATENCY ->
                new Goal(
                        goal.text(),
                        goal.request(),
                        goal.metric(),
                        100 - (100 - goal.percentile()) * TAIL_BEYOND_BOUND,
                        goal.bound(),
                        goal.inclusive());
            case ERRORS, THROTTLED ->
                new Goal(
                        goal.text(),
                        goal.request(),
                        goal.metric(),
                        goal.percentile(),
                        goal.bound() / 2,
                        goal.inclusive());
            case CPU_PER_REQUEST -> goal;
        };
    }
}

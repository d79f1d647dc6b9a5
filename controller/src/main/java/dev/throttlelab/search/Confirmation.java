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

/** Proves a value on requests that the search has not seen: the whole 95% interval must meet every goal. */
final class Confirmation {
    private static final double ONE_SIDE = 0.025;
    private static final Duration LONGEST = Duration.ofDays(1);

    /** After a confirmation that missed the goals. */
    private static final double MIN_STRIDE = Math.log(1.05);

    /** After one that met them but left them in doubt, when the next one's length does most of the work. */
    private static final double DOUBT_STRIDE = Math.log(1.02);

    /** The most room that is left above the value at which the model just meets the goals. */
    private static final double MAX_ROOM = Math.log(1.08);

    /** The furthest that one goes on the model's word: falling short costs a trial, but too high a limit is the answer. */
    private static final double LONGEST_STRIDE = Math.log(1.13);

    /** An interval's upper end lies about where this part of a percentile's tail is left. */
    private static final double TAIL_LEFT = 0.3;

    private static final double LONGER = 3;
    private static final double MAX_LONGER = 9;

    private Confirmation() {}

    /**
     * The cell that confirms a value: long enough for an upper bound on every goal. After one that met the goals but
     * left them in doubt it is longer, as far as half of the remaining budget allows, since a narrower interval wastes
     * less CPU than a higher limit.
     */
    static Cell cell(SearchState state, double value) {
        Cell cell = state.axis.cellAt(state.origin, value);
        long requests = state.goals.stream()
                .mapToLong(Confirmation::requestsNeeded)
                .reduce(PercentileIntervals.MIN_REQUESTS, Math::max);
        double least = Math.max(
                requests / cell.load().profile().meanRate(),
                cell.load().duration().toNanos() / 1e9);
        long inDoubt = state.confirmations().stream().filter(Observation::met).count();
        double wanted = least * Math.min(MAX_LONGER, Math.pow(LONGER, (double) inDoubt));
        long seconds = (long) Math.ceil(Math.max(least, Math.min(wanted, state.leftMillis() / 2000.0)));
        return Cells.with(cell, "load.duration", Math.min(seconds, LONGEST.toSeconds()) + "s");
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
                                .inverseSurvivalProbability(ONE_SIDE)));
    }

    /**
     * The value to confirm next: the bracket's end, or a step up from the last one that failed, or higher where the
     * model says that the interval would not fit. From the third failure on, each step is twice the last. The
     * most generous value is tried twice; then this is empty.
     */
    static OptionalDouble next(SearchState state, Optional<CorrectedModel> guide) {
        SearchRange axis = state.axis;
        List<Observation> failed = state.confirmations();
        if (failed.stream()
                        .filter(trial -> state.value(trial) == axis.generous())
                        .count()
                >= 2) {
            return OptionalDouble.empty();
        }
        Observation last = failed.isEmpty() ? state.best().orElseThrow() : failed.get(failed.size() - 1);
        double from = state.level(last);
        double haste = Math.pow(2, Math.max(0, failed.size() - 2));
        boolean inDoubt = !failed.isEmpty() && last.met();
        double least = failed.isEmpty() ? from : from + haste * (inDoubt ? DOUBT_STRIDE : MIN_STRIDE);
        double most = Math.min(axis.level(axis.generous()), inDoubt ? least : from + haste * LONGEST_STRIDE);
        double level = least;
        if (guide.isPresent() && least < most) {
            double justMet = guide.get().longRunBoundary(from - MAX_ROOM, most, state.goals);
            List<Goal> tighter = state.goals.stream().map(Confirmation::tighter).toList();
            level = Math.max(least, guide.get().longRunBoundary(justMet, Math.min(most, justMet + MAX_ROOM), tighter));
        }
        return OptionalDouble.of(level == from ? state.value(last) : axis.atLeast(level));
    }

    /** What the measured value must meet for its interval to meet the goal. */
    private static Goal tighter(Goal goal) {
        return switch (goal.metric()) {
            case LATENCY ->
                new Goal(
                        goal.text(),
                        goal.metric(),
                        100 - (100 - goal.percentile()) * TAIL_LEFT,
                        goal.bound(),
                        goal.inclusive());
            case ERRORS, THROTTLED ->
                new Goal(goal.text(), goal.metric(), goal.percentile(), goal.bound() / 2, goal.inclusive());
            case CPU_PER_REQUEST -> goal;
        };
    }
}

package dev.throttlelab.search;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** When the fresh starts at one value confirm it: there are enough, and the whole 95% interval meets every goal. */
final class Confirmation {
    static final int MIN_STARTS = 3;
    private static final double MIN_SECONDS = 120;

    /** A rare request is drawn at random, so a little more is sent than it needs on average. */
    private static final double DRAW_MARGIN = 1.05;

    private Confirmation() {}

    /** One more fresh start at a value. The least number of them is long enough for an upper bound on every goal. */
    static SearchStep start(SearchState state, double value) {
        return start(state, state.cellToConfirm(value), Trial.Purpose.CONFIRM);
    }

    /** The next start under today's limits. A bound that follows from today needs as many as a confirmation does. */
    static Optional<SearchStep> today(SearchState state) {
        int needed = state.goalsNeedToday ? MIN_STARTS : state.needsToday ? 1 : 0;
        return state.today.measured().size() < needed
                ? Optional.of(start(state, Cells.today(state.origin), Trial.Purpose.TODAY))
                : Optional.empty();
    }

    private static SearchStep start(SearchState state, Cell limited, Trial.Purpose purpose) {
        Cell cell = limited;
        Duration planned = cell.load().duration();
        double seconds = Math.max(secondsNeeded(state, cell) / MIN_STARTS, planned.toNanos() / 1e9);
        // A shape is repeated whole, so its window may be longer than this.
        cell = Cells.withDuration(cell, cell.load().profile().mayRepeat() ? SearchStep.duration(seconds) : planned);
        Duration whole = cell.load().duration();
        if (!cell.load().profile().stages().isEmpty() && whole.toDays() == 0) {
            // The cell's id gives the length that is measured.
            cell = Cells.withDuration(cell, whole);
        }
        cell = purpose == Trial.Purpose.TODAY ? cell : Cells.namedBy("load.duration", cell);
        for (Observation early : state.unsettled) {
            long warmupNanos = requireNonNullElse(
                    early.measured().autoWarmupNanos(),
                    early.cell().load().warmup().toNanos());
            cell = Cells.withWarmupOfAtLeast(
                    cell, SearchStep.duration((warmupNanos + early.measured().windowNanos()) / 1e9));
        }
        return new SearchStep(cell, state.freshRepetition(), purpose);
    }

    /** The least number of fresh starts at a value. A load that may not be repeated within a start needs more of them. */
    static int startsNeeded(SearchState state, double value) {
        Cell cell = state.range.cellAt(state.origin, value);
        double windows =
                secondsNeeded(state, cell) * 1e9 / cell.load().duration().toNanos();
        return cell.load().profile().mayRepeat() ? MIN_STARTS : Math.max(MIN_STARTS, (int) Math.ceil(windows));
    }

    private static double secondsNeeded(SearchState state, Cell cell) {
        double requests = state.goals.stream()
                .mapToDouble(goal -> requestsNeeded(goal)
                        * failingTogether(goal, cell)
                        / state.shareOf(goal)
                        * (goal.request() == null ? 1 : DRAW_MARGIN))
                .reduce(PercentileIntervals.MIN_REQUESTS, Math::max);
        return Math.max(MIN_SECONDS, requests / state.requestRate(cell));
    }

    /** One failure takes the rest of its journey with it, so the error rate of all steps rests on as many draws as there are journeys. */
    private static double failingTogether(Goal goal, Cell cell) {
        return goal.metric() == Goal.Metric.ERRORS && goal.request() == null
                ? cell.load().requestsPerArrival()
                : 1;
    }

    private static long requestsNeeded(Goal goal) {
        if (goal.metric() == Goal.Metric.LATENCY && goal.percentile() < 100) {
            return PercentileIntervals.requestsNeeded(goal.percentile());
        }
        // With no error at all, the upper bound is 3.7 over the number of requests.
        return goal.metric() == Goal.Metric.ERRORS && goal.bound() > 0 ? (long) Math.ceil(4 / goal.bound()) : 0;
    }

    static boolean holds(List<Goal> goals, MeasuredValue starts) {
        return starts.trials.size() >= MIN_STARTS
                && starts.seconds() >= MIN_SECONDS
                && starts.met()
                && starts.requests() >= PercentileIntervals.MIN_REQUESTS
                && goals.stream().allMatch(goal -> holds(goal, starts));
    }

    /** A maximum, a mean CPU time and the slowest start have no such interval, so the measured value decides. */
    private static boolean holds(Goal goal, MeasuredValue starts) {
        return switch (goal.metric()) {
            case LATENCY -> {
                Double high = starts.interval(goal).highMs();
                yield goal.percentile() >= 100 || (high != null && goal.allows(high));
            }
            case ERRORS, THROTTLED ->
                GoalCount.holds(
                        starts.measured().stream()
                                .map(start -> GoalCount.of(goal, List.of(start)))
                                .toList(),
                        failingTogether(goal, starts.last().cell()));
            case CPU_PER_REQUEST, STARTUP -> true;
        };
    }
}

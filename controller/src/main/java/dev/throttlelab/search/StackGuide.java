package dev.throttlelab.search;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.plan.Goal;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Chooses a stack's totals from its services' needs, which pool all windows. A bracket would trust each window's verdict,
 * and near the boundary one pile-up decides that. Two windows with one total may also divide it differently.
 */
final class StackGuide {
    /** Windows that narrow, not counting the generous one. They share a start, so they also show a cost that grows. */
    private static final int MIN_WINDOWS = 6;

    private static final int MAX_WINDOWS = 7;

    /** A tighter total is tried only if its fresh starts keep the search within this many windows and seconds of load. */
    private static final int USUAL_TRIALS = 20;

    private static final double USUAL_SECONDS = 720;

    private static final double MIN_GAIN = Math.log(1.05);

    /** A confirmed total has room if it takes latency less than this part of the way from the generous window's to the goal. */
    private static final double ROOMY_PART = 0.25;

    private final SearchState state;
    private final SearchRange range;
    private final LimitSplit split;

    private StackGuide(SearchState state, LimitSplit split) {
        this.state = state;
        this.range = state.range;
        this.split = split;
    }

    /** Empty unless freezes explain at least half of the misses. The needs know nothing of errors or of start-up time. */
    static Optional<StackGuide> of(SearchState state) {
        LimitSplit split = state.range.split();
        if (split == null || state.goals.stream().noneMatch(goal -> goal.metric() == Goal.Metric.LATENCY)) {
            return Optional.empty();
        }
        List<MeasuredValue> misses = state.observations.stream()
                .map(state::alone)
                .filter(each -> !each.met())
                .toList();
        long explained = misses.stream()
                .filter(miss -> split.explains(miss.bindingGoal(), miss.last().measured()))
                .count();
        return 2 * explained < misses.size() ? Optional.empty() : Optional.of(new StackGuide(state, split));
    }

    /** The total for the next window, where the goals should be just met; empty once that has settled. */
    OptionalDouble narrowed() {
        MeasuredValue last = state.windows.get(state.windows.size() - 1);
        double level = range.level(split.expected());
        int count = state.windows.size() - 1;
        boolean settled = Math.abs(level - last.level) <= range.resolution();
        boolean atEnd = last.met() && last.value == range.tightest();
        return count >= MAX_WINDOWS || atEnd || (count >= MIN_WINDOWS && settled)
                ? OptionalDouble.empty()
                : OptionalDouble.of(range.at(level));
    }

    /** The level that fresh starts are expected to confirm. */
    double aim() {
        return range.level(split.safe());
    }

    /**
     * A total worth confirming in place of one that held. If that had room, the margin was more than this stack needs, and
     * half of it is tried. None is tried at or below one that fell short.
     */
    OptionalDouble tighterThan(MeasuredValue held) {
        double halfMargin = (range.level(split.expected()) + held.level) / 2;
        double value = range.atLeast(hasRoom(held) ? Math.min(aim(), halfMargin) : aim());
        boolean worthIt = held.level - range.level(value) >= MIN_GAIN
                && state.candidates.stream().noneMatch(tried -> tried.value >= value && tried.value < held.value)
                && hasTimeAfter(held);
        return worthIt ? OptionalDouble.of(value) : OptionalDouble.empty();
    }

    private boolean hasRoom(MeasuredValue held) {
        MeasuredValue generous = state.windows.get(0);
        return state.goals.stream()
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY)
                .allMatch(goal -> held.latencyMs(goal) - generous.latencyMs(goal)
                        < ROOMY_PART * (goal.bound() - generous.latencyMs(goal)));
    }

    /** Whether there is time to confirm another total as this one was. */
    private boolean hasTimeAfter(MeasuredValue held) {
        int starts = Confirmation.MIN_STARTS + 1;
        double seconds = Measurements.windowNanos(Measurements.valid(state.trials)) / 1e9;
        return state.trials.size() + starts <= USUAL_TRIALS
                && seconds + starts * held.seconds() / held.trials.size() <= USUAL_SECONDS;
    }
}

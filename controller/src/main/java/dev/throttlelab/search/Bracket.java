package dev.throttlelab.search;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Closes the bracket between the tightest value that met the goals and the nearest one that missed them. */
final class Bracket {
    /** After this many values that could not be measured, the search keeps the bracket that it has. */
    private static final int MAX_UNMEASURABLE = 3;

    /** After this many windows the search stops estimating the boundary, and bisects. */
    private static final int MAX_GUIDED_WINDOWS = 9;

    /** With no highest rate given, a trial sends at most four times the highest rate that met the goals. */
    private static final double MAX_UNBOUNDED_STEP = Math.log(4);

    /** The first guess. It is tight on purpose, since a window with some slow requests shows where the boundary is. */
    private static final double FIRST_HEADROOM = 0.6;

    /** A window is lengthened until a rare request has this many samples beyond its goal's percentile. */
    private static final int RARE_SAMPLES = 5;

    private final SearchState state;
    private final SearchRange range;
    private final MeasuredValue best;
    private final Optional<MeasuredValue> miss;
    private final double met;
    private final double missed;

    Bracket(SearchState state, MeasuredValue best) {
        this.state = state;
        this.range = state.range;
        this.best = best;
        this.met = best.level;
        this.miss = state.missBelow(met);
        this.missed = Math.max(best.floor(), miss.map(each -> each.level).orElse(range.level(range.tightest())));
    }

    /** A window at a value, on arrivals of its own. */
    static SearchStep window(SearchState state, double value) {
        Cell cell = state.range.cellAt(state.origin, value);
        double planned = cell.load().duration().toNanos() / 1e9;
        double rate = cell.load().requestRate();
        double seconds = state.goals.stream()
                .mapToDouble(
                        goal -> Math.min(planned, RARE_SAMPLES / GoalCount.allowed(goal) / rate) / state.shareOf(goal))
                .max()
                .orElse(0);
        return new SearchStep(
                seconds > planned && cell.load().profile().mayRepeat()
                        ? Cells.withDuration(cell, SearchStep.duration(seconds))
                        : cell,
                state.freshRepetition(),
                Trial.Purpose.SEARCH);
    }

    /** Whether the bracket is within the precision, or has no value inside it, or the tightest value met the goals. */
    private boolean isClosed() {
        return isBounded() ? isNarrow(missed) : met <= missed;
    }

    /** Whether the tight end is known to miss, by measurement or because the load would use it up. */
    private boolean isBounded() {
        return miss.isPresent() || missed > range.level(range.tightest());
    }

    /** About how many trials closing it will still take. */
    int trialsLeft() {
        return isClosed()
                ? 0
                : (int) Math.min(
                        4, Math.max(1, Math.ceil(Math.log((met - missed) / range.resolution()) / Math.log(2))));
    }

    /** The value to try next; empty when this part of the search is over. */
    OptionalDouble next() {
        List<Trial> unmeasurable = state.unmeasurable(Trial.Purpose.SEARCH);
        if (unmeasurable.size() >= MAX_UNMEASURABLE) {
            return OptionalDouble.empty();
        }
        if (miss.isPresent() && miss.get().isUnaffectedByQuota()) {
            // Such a miss says nothing about the limit. If it is no accident, longer windows on fresh starts must
            // decide.
            double value = miss.get().value;
            return state.windowsAt(value).size() > 1 || state.isUnmeasurable(value)
                    ? OptionalDouble.empty()
                    : OptionalDouble.of(value);
        }
        Optional<StackGuide> guide = StackGuide.of(state).filter(any -> unmeasurable.isEmpty());
        if (guide.isPresent()) {
            return guide.get().narrowed();
        }
        if (isClosed()) {
            return OptionalDouble.empty();
        }
        double value = valueInside(nextLevel());
        // An unmeasurable value is usually too tight, so try between it and the best value first.
        double floor = unmeasurable.stream()
                .mapToDouble(trial -> range.level(state.value(trial)))
                .filter(level -> level < met)
                .max()
                .orElse(Double.NEGATIVE_INFINITY);
        if (range.level(value) <= floor && !isNarrow(floor)) {
            value = valueInside((floor + met) / 2);
        }
        if (state.isUnmeasurable(value)) {
            value = valueInside(range.level(value) - range.resolution());
        }
        return state.isUnmeasurable(value) ? OptionalDouble.empty() : OptionalDouble.of(value);
    }

    private boolean isNarrow(double tight) {
        return met - tight <= range.resolution() + 1e-9 || range.level(justBelowBest()) <= tight;
    }

    private double justBelowBest() {
        return range.atMost(met - 1e-6);
    }

    private double nextLevel() {
        double tight = miss.isEmpty() && range.unbounded() ? Math.max(missed, met - MAX_UNBOUNDED_STEP) : missed;
        if (state.windows.size() >= MAX_GUIDED_WINDOWS || range.isRequest()) {
            return miss.isEmpty() ? tight : (tight + met) / 2;
        }
        // While the estimate keeps erring to one side, the minimum step doubles with each window.
        double step = Math.min(
                range.resolution() * Math.pow(2, Math.max(0, streak() - 2)),
                Math.max(range.resolution(), (met - tight) / 2));
        boolean lastMet = state.windows.get(state.windows.size() - 1).met();
        double highest = range.level(range.atLeast(met - (lastMet ? step : range.resolution())));
        double lowest =
                miss.isEmpty() ? tight : range.level(range.atMost(missed + (lastMet ? range.resolution() : step)));
        return lowest >= highest ? (lowest + highest) / 2 : Math.min(highest, Math.max(lowest, guess(tight)));
    }

    private double guess(double tight) {
        LimitSplit split = range.split();
        if (split != null && !split.hasNarrowed()) {
            return range.level(split.expected());
        }
        if (miss.isEmpty() && best.headroom() > 2 * FIRST_HEADROOM && !best.isInformative()) {
            return best.levelWith(FIRST_HEADROOM);
        }
        return BoundaryEstimate.of(state, 1).orElse(miss.isEmpty() ? best.boundary(1) : (tight + met) / 2);
    }

    /** How many of the latest windows had the same verdict, not counting the first window. */
    private int streak() {
        List<MeasuredValue> all = state.windows;
        int streak = 1;
        while (streak < all.size() - 1
                && all.get(all.size() - 1 - streak).met()
                        == all.get(all.size() - 1).met()) {
            streak++;
        }
        return streak;
    }

    /** The value for a level, moved off the bracket's measured ends. */
    private double valueInside(double level) {
        double value = range.at(level);
        if (isBounded() && range.level(value) <= missed) {
            value = range.atLeast(missed + 1e-6);
        }
        return range.level(value) >= met ? justBelowBest() : value;
    }
}

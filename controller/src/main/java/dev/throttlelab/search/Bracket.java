package dev.throttlelab.search;

import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Closes the bracket between the tightest value that met the goals and the nearest one that missed them. */
final class Bracket {
    /** After this many values that could not be measured, the search keeps the bracket that it has. */
    private static final int MAX_UNMEASURABLE = 3;

    /** After this many trials the search stops using the model, and bisects. */
    private static final int MAX_MODEL_TRIALS = 9;

    /** With no highest rate given, a trial sends at most four times the highest rate that met the goals. */
    private static final double MAX_UNBOUNDED_STEP = Math.log(4);

    /** A miss is measured again if the trial above it predicts that even a value this much tighter meets the goals. */
    private static final double IMPLAUSIBLE_MARGIN = Math.log(1.1);

    /** Without a model, latency is taken to rise this many times faster than the level falls. */
    private static final double STEEPNESS = 2;

    private final SearchState state;
    private final SearchRange range;
    private final Observation best;
    private final Optional<Observation> miss;
    private final double met;
    private final double missed;

    Bracket(SearchState state, Observation best) {
        this.state = state;
        this.range = state.range;
        this.best = best;
        this.met = state.level(best);
        this.miss = state.missBelow(met);
        this.missed = miss.map(state::level).orElse(range.level(range.tightest()));
    }

    /** Whether the bracket is within the precision, or has no value inside it, or the tightest value met the goals. */
    private boolean isClosed() {
        return miss.isPresent() ? isNarrow(missed) : met <= missed;
    }

    /** About how many trials closing it will still take. */
    int trialsLeft() {
        return isClosed()
                ? 0
                : (int) Math.min(
                        4, Math.max(1, Math.ceil(Math.log((met - missed) / range.resolution()) / Math.log(2))));
    }

    /** The value to try next; empty when this part of the search is over. */
    OptionalDouble next(Optional<CorrectedModel> model) {
        List<Trial> unmeasurable = state.unmeasurable(Trial.Purpose.SEARCH);
        if (unmeasurable.size() >= MAX_UNMEASURABLE) {
            return OptionalDouble.empty();
        }
        if (isClosed()) {
            return miss.filter(trial -> isImplausible(trial, model)).stream()
                    .mapToDouble(state::value)
                    .findAny();
        }
        double value = valueInside(nextLevel(model));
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

    private double nextLevel(Optional<CorrectedModel> model) {
        double tight = miss.isEmpty() && range.unbounded() ? Math.max(missed, met - MAX_UNBOUNDED_STEP) : missed;
        if (model.isEmpty() || state.observations.size() >= MAX_MODEL_TRIALS) {
            return tight > missed || (miss.isEmpty() && isNarrow(tight)) ? tight : (tight + met) / 2;
        }
        // While the model keeps erring to one side, the minimum step doubles with each trial.
        int streak = streak();
        double step = Math.min(
                range.resolution() * Math.pow(2, Math.max(0, streak - 2)),
                Math.max(range.resolution(), (met - tight) / 2));
        boolean lastMet = state.observations.get(state.observations.size() - 1).met();
        double highest = range.level(range.atLeast(met - (lastMet ? step : range.resolution())));
        double lowest =
                miss.isEmpty() ? tight : range.level(range.atMost(missed + (lastMet ? range.resolution() : step)));
        return lowest >= highest
                ? (lowest + highest) / 2
                : Math.min(highest, Math.max(lowest, model.get().boundary(tight, met)));
    }

    /** How many of the latest trials had the same verdict, not counting the first trial. */
    private int streak() {
        List<Observation> all = state.observations;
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
        if (miss.isPresent() && range.level(value) <= missed) {
            value = range.atLeast(missed + 1e-6);
        }
        return range.level(value) >= met ? justBelowBest() : value;
    }

    private boolean isImplausible(Observation trial, Optional<CorrectedModel> model) {
        double value = state.value(trial);
        double expected = model.map(fitted -> fitted.expectedFrom(best, missed - IMPLAUSIBLE_MARGIN))
                .orElseGet(() ->
                        CorrectedModel.excess(state.goals, best) + STEEPNESS * (met - missed + IMPLAUSIBLE_MARGIN));
        return expected < 0 && state.searchedAt(value).size() == 1 && !state.isUnmeasurable(value);
    }
}

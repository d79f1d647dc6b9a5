package dev.throttlelab.search;

import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Closes the bracket between the leanest value that met the goals and the nearest one that missed them. */
final class Bracket {
    /** After so many values that could not be measured, the search settles for the bracket that it has. */
    private static final int MAX_LOST = 3;

    /** After so many trials the model has had its chance, and the bracket is halved each time. */
    private static final int MAX_GUIDED = 9;

    /** With no highest rate given, a trial asks for at most four times what the target has been seen to bear. */
    private static final double LONGEST_OPEN_STRIDE = Math.log(4);

    /** A miss is doubted when the trial above it says that even a value this much leaner would meet the goals. */
    private static final double DOUBTFUL = Math.log(1.1);

    /** Without a model, latency is taken to rise this many times faster than the level falls. */
    private static final double STEEPNESS = 2;

    private final SearchState state;
    private final SearchRange axis;
    private final Observation best;
    private final Optional<Observation> miss;
    private final double met;
    private final double missed;

    Bracket(SearchState state, Observation best) {
        this.state = state;
        this.axis = state.axis;
        this.best = best;
        this.met = state.level(best);
        this.miss = state.missBelow(met);
        this.missed = miss.map(state::level).orElse(axis.level(axis.leanest()));
    }

    /** Whether the bracket is as narrow as was asked, or as values can be written, or the leanest one met the goals. */
    boolean isClosed() {
        return miss.isPresent() ? isNarrow(missed) : met <= missed;
    }

    /** About how many trials closing it will still take. */
    int trialsLeft() {
        return isClosed()
                ? 0
                : (int) Math.min(4, Math.max(1, Math.ceil(Math.log((met - missed) / axis.step()) / Math.log(2))));
    }

    /** The value to try next; empty when this part of the search is over. */
    OptionalDouble next(Optional<CorrectedModel> guide) {
        List<Trial> lost = state.lost(Trial.Purpose.SEARCH);
        if (lost.size() >= MAX_LOST) {
            return OptionalDouble.empty();
        }
        if (isClosed()) {
            return miss.filter(trial -> isDoubtful(trial, guide)).stream()
                    .mapToDouble(state::value)
                    .findAny();
        }
        double value = inside(aim(guide));
        // What could not be measured most often asked too much, so what lies between there and the best comes first.
        double fence = lost.stream()
                .mapToDouble(trial -> axis.level(state.value(trial)))
                .filter(level -> level < met)
                .max()
                .orElse(Double.NEGATIVE_INFINITY);
        if (axis.level(value) <= fence && !isNarrow(fence)) {
            value = inside((fence + met) / 2);
        }
        if (state.isLost(value)) {
            value = inside(axis.level(value) - axis.step());
        }
        return state.isLost(value) ? OptionalDouble.empty() : OptionalDouble.of(value);
    }

    private boolean isNarrow(double lean) {
        return met - lean <= axis.step() + 1e-9 || axis.level(justUnderBest()) <= lean;
    }

    private double justUnderBest() {
        return axis.atMost(met - 1e-6);
    }

    private double aim(Optional<CorrectedModel> guide) {
        double lean = miss.isEmpty() && axis.open() ? Math.max(missed, met - LONGEST_OPEN_STRIDE) : missed;
        if (guide.isEmpty() || state.observations.size() >= MAX_GUIDED) {
            return lean > missed || (miss.isEmpty() && isNarrow(lean)) ? lean : (lean + met) / 2;
        }
        // A model that keeps erring to one side is overruled by strides that double.
        int streak = streak();
        double stride =
                Math.min(axis.step() * Math.pow(2, Math.max(0, streak - 2)), Math.max(axis.step(), (met - lean) / 2));
        boolean lastMet = state.observations.get(state.observations.size() - 1).met();
        double highest = axis.level(axis.atLeast(met - (lastMet ? stride : axis.step())));
        double lowest = miss.isEmpty() ? lean : axis.level(axis.atMost(missed + (lastMet ? axis.step() : stride)));
        return lowest >= highest
                ? (lowest + highest) / 2
                : Math.min(highest, Math.max(lowest, guide.get().boundary(lean, met)));
    }

    /** How many of the latest trials had the same verdict, the first aside. */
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
    private double inside(double level) {
        double value = axis.at(level);
        if (miss.isPresent() && axis.level(value) <= missed) {
            value = axis.atLeast(missed + 1e-6);
        }
        return axis.level(value) >= met ? justUnderBest() : value;
    }

    private boolean isDoubtful(Observation trial, Optional<CorrectedModel> guide) {
        double value = state.value(trial);
        double expected = guide.map(model -> model.expectedFrom(best, missed - DOUBTFUL))
                .orElseGet(() -> CorrectedModel.excess(state.goals, best) + STEEPNESS * (met - missed + DOUBTFUL));
        return expected < 0 && state.searchedAt(value).size() == 1 && !state.isLost(value);
    }
}

package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Search;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * Finds the smallest limit, or the highest rate, that meets a plan's goals: the most generous value first, then a
 * bracket, then a confirmation. Each step follows from the stored trials alone, so a resumed run goes on as it would have.
 */
public final class SearchStrategy {
    private SearchStrategy() {}

    /**
     * The next trial, or the answer.
     *
     * @param cores the CPUs of the machine under test
     * @param trialsOfThatOrigin in order, every attempt included
     */
    public static SearchStep next(
            Cell origin, Search search, List<Goal> goals, int cores, List<Trial> trialsOfThatOrigin) {
        SearchState state = new SearchState(origin, search, goals, cores, trialsOfThatOrigin);
        return decide(
                state,
                measure -> measure,
                ending -> new SearchStep.Done(AnswerBuilder.of(state, ending, CorrectedModel.EVENTS)));
    }

    /** The answer as far as these trials go, with each of its curve's simulations taken to so many events. */
    public static Answer answer(SearchState state, long events) {
        return AnswerBuilder.of(state, decide(state, measure -> StopReason.STOPPED, ending -> ending), events);
    }

    private static <T> T decide(
            SearchState state, Function<SearchStep.Measure, T> measure, Function<StopReason, T> end) {
        if (state.confirmations().stream().anyMatch(trial -> Confirmation.holds(state.goals, trial))) {
            return end.apply(StopReason.CONFIRMED);
        }
        boolean started = state.observations.stream().anyMatch(Observation::met);
        if (!state.lost(Trial.Purpose.CONFIRM).isEmpty()
                || (state.observations.isEmpty() && state.isLost(state.axis.generous()))) {
            return end.apply(StopReason.UNMEASURABLE);
        }
        Optional<SearchStep.Measure> wanted = started ? narrowOrConfirm(state) : open(state);
        if (wanted.isEmpty()) {
            return end.apply(StopReason.OUT_OF_RANGE);
        }
        boolean affordable =
                state.trials.isEmpty() || state.costMillis(wanted.get().cell()) <= state.leftMillis();
        if (!affordable) {
            return end.apply(
                    started || state.observations.isEmpty() ? StopReason.OUT_OF_TIME : StopReason.OUT_OF_RANGE);
        }
        return measure.apply(wanted.get());
    }

    /** The most generous value, and once more if it misses by what could be noise. */
    private static Optional<SearchStep.Measure> open(SearchState state) {
        double value = state.axis.generous();
        List<Observation> misses = state.observations;
        boolean settled = misses.size() > 1
                || state.isLost(value)
                || (misses.size() == 1
                        && MissExplainer.ownCpuTime(state.goals, misses.get(0)).isPresent());
        return settled ? Optional.empty() : Optional.of(searchAt(state, value));
    }

    private static Optional<SearchStep.Measure> narrowOrConfirm(SearchState state) {
        Optional<CorrectedModel> guide = CorrectedModel.of(state, CorrectedModel.EVENTS);
        if (state.confirmations().isEmpty()) {
            OptionalDouble value = new Bracket(state, state.best().orElseThrow()).next(guide);
            if (value.isPresent()) {
                return Optional.of(searchAt(state, value.getAsDouble()));
            }
        }
        return Confirmation.next(state, guide).stream()
                .mapToObj(value -> new SearchStep.Measure(
                        Confirmation.cell(state, value), state.freshRepetition(), Trial.Purpose.CONFIRM))
                .findAny();
    }

    private static SearchStep.Measure searchAt(SearchState state, double value) {
        int repetition = state.searchedAt(value).isEmpty() ? 0 : state.freshRepetition();
        return new SearchStep.Measure(state.axis.cellAt(state.origin, value), repetition, Trial.Purpose.SEARCH);
    }
}

package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * Finds the smallest limit, or the highest rate, that meets a plan's goals: the loosest value first, then a
 * bracket, then a confirmation. Each step follows from the stored trials alone, so a resumed run continues as it would have.
 */
public final class SearchStrategy {
    private SearchStrategy() {}

    /** The next trial; empty when the search has ended. */
    public static Optional<SearchStep> next(SearchState state) {
        return decide(state, Optional::of, reason -> Optional.empty());
    }

    /**
     * The answer so far, whether or not the search has ended.
     *
     * @param events how far to take each simulation of its curve and its advice
     * @param predicted whether the trials are the model's, which confirm nothing
     */
    public static Answer answer(SearchState state, long events, boolean predicted) {
        return AnswerBuilder.of(state, decide(state, step -> StopReason.STOPPED, reason -> reason), events, predicted);
    }

    private static <T> T decide(SearchState state, Function<SearchStep, T> measure, Function<StopReason, T> end) {
        if (state.confirmations().stream().anyMatch(trial -> Confirmation.holds(state.goals, trial))) {
            return end.apply(StopReason.CONFIRMED);
        }
        boolean started = state.observations.stream().anyMatch(Observation::met);
        if (!state.unmeasurable(Trial.Purpose.CONFIRM).isEmpty()
                || (state.observations.isEmpty() && state.isUnmeasurable(state.range.loosest()))) {
            return end.apply(StopReason.UNMEASURABLE);
        }
        Optional<SearchStep> wanted = started ? narrowOrConfirm(state) : firstTrial(state);
        if (wanted.isEmpty()) {
            return end.apply(StopReason.OUT_OF_RANGE);
        }
        boolean affordable =
                state.trials.isEmpty() || state.costMillis(wanted.get().cell()) <= state.leftMillis();
        if (!affordable) {
            return end.apply(
                    started || state.observations.isEmpty() ? StopReason.OUT_OF_BUDGET : StopReason.OUT_OF_RANGE);
        }
        return measure.apply(wanted.get());
    }

    /** The loosest value, and once more if it misses by what could be noise. */
    private static Optional<SearchStep> firstTrial(SearchState state) {
        double value = state.range.loosest();
        List<Observation> misses = state.observations;
        boolean settled = misses.size() > 1
                || state.isUnmeasurable(value)
                || (misses.size() == 1
                        && MissExplainer.ownCpuTime(state.goals, misses.get(0)).isPresent());
        return settled ? Optional.empty() : Optional.of(searchAt(state, value));
    }

    private static Optional<SearchStep> narrowOrConfirm(SearchState state) {
        Optional<CorrectedModel> model = CorrectedModel.of(state, CorrectedModel.EVENTS);
        if (state.confirmations().isEmpty()) {
            OptionalDouble value = new Bracket(state, state.best().orElseThrow()).next(model);
            if (value.isPresent()) {
                return Optional.of(searchAt(state, value.getAsDouble()));
            }
        }
        return Confirmation.next(state, model).stream()
                .mapToObj(value ->
                        new SearchStep(Confirmation.cell(state, value), state.freshRepetition(), Trial.Purpose.CONFIRM))
                .findAny();
    }

    private static SearchStep searchAt(SearchState state, double value) {
        int repetition = state.searchedAt(value).isEmpty() ? 0 : state.freshRepetition();
        return new SearchStep(state.range.cellAt(state.origin, value), repetition, Trial.Purpose.SEARCH);
    }
}

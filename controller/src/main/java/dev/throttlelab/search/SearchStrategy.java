package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Finds the smallest limit, or the highest rate, that meets a plan's goals: the loosest value first, then a bracket on a
 * running target, then a confirmation on fresh starts. Each step follows from the stored trials alone, so a resumed run
 * continues as it would have.
 */
public final class SearchStrategy {
    private SearchStrategy() {}

    /** The next trial; empty when the search has ended. */
    public static Optional<SearchStep> next(SearchState state) {
        return wanted(state).filter(step -> state.trials.isEmpty() || millisNeeded(state, step) <= state.leftMillis());
    }

    /**
     * The answer so far, whether or not the search has ended.
     *
     * @param events how far to take each simulation of its curve and its advice
     * @param runtime where the trials ran, as a manifest names it; the model's confirm nothing
     */
    public static Answer answer(SearchState state, long events, String runtime) {
        return new AnswerBuilder(state, reason(state), events).build(runtime);
    }

    private static StopReason reason(SearchState state) {
        if (new CandidateChooser(state).confirmed().isPresent()) {
            return StopReason.CONFIRMED;
        }
        if (next(state).isPresent()) {
            return StopReason.STOPPED;
        }
        if (isUnmeasurable(state)) {
            return StopReason.UNMEASURABLE;
        }
        boolean onlyMisses = !state.windows.isEmpty() && state.all().noneMatch(MeasuredValue::met);
        return wanted(state).isPresent() && !onlyMisses ? StopReason.OUT_OF_BUDGET : StopReason.EXHAUSTED;
    }

    private static boolean isUnmeasurable(SearchState state) {
        return lacksToday(state)
                || !state.unmeasurable(Trial.Purpose.CONFIRM).isEmpty()
                || (state.observations.isEmpty() && state.isUnmeasurable(state.range.loosest()));
    }

    /** Whether a goal against today will get no bound. */
    static boolean lacksToday(SearchState state) {
        return state.goals.stream().anyMatch(Goal::awaitsToday) && today(state).isEmpty();
    }

    /** A stack that does not even run under today's limits can still be sized. */
    private static Optional<SearchStep> today(SearchState state) {
        return Confirmation.today(state)
                .filter(any -> state.unmeasurable(Trial.Purpose.TODAY).isEmpty());
    }

    /** The next trial, whatever the budget. */
    static Optional<SearchStep> wanted(SearchState state) {
        if (isUnmeasurable(state)) {
            return Optional.empty();
        }
        if (today(state).isPresent()) {
            return today(state);
        }
        if (state.all().noneMatch(MeasuredValue::met)) {
            return firstWindow(state);
        }
        if (state.candidates.isEmpty() && state.unsettled.isEmpty()) {
            OptionalDouble value = new Bracket(state, state.best().orElseThrow()).next();
            if (value.isPresent()) {
                return Optional.of(Bracket.window(state, value.getAsDouble()));
            }
        }
        return new CandidateChooser(state)
                .next().stream()
                        .mapToObj(value -> Confirmation.start(state, value))
                        .findAny();
    }

    /** The loosest value, and once more if it misses by what could be noise. */
    private static Optional<SearchStep> firstWindow(SearchState state) {
        double value = state.range.loosest();
        List<MeasuredValue> misses = state.windows;
        boolean settled = misses.size() > 1
                || state.isUnmeasurable(value)
                || (misses.size() == 1
                        && MissExplainer.ownCpuTime(state.goals, misses.get(0)).isPresent());
        return settled ? Optional.empty() : Optional.of(Bracket.window(state, value));
    }

    /** A fresh start is of use only if there is time for the others that its value still needs. */
    static long millisNeeded(SearchState state, SearchStep step) {
        if (step.purpose() != Trial.Purpose.CONFIRM) {
            return state.costMillis(step);
        }
        double value = state.range.valueOf(step.cell());
        int had = state.candidates.stream()
                .filter(starts -> starts.value == value)
                .mapToInt(starts -> starts.trials.size())
                .sum();
        return state.costMillis(step) * Math.max(1, Confirmation.startsNeeded(state, value) - had);
    }
}

package dev.throttlelab.capacity;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Search;
import dev.throttlelab.result.Trial;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * Finds the smallest limit, or the highest rate, that meets a plan's goals: the most generous value first, then a
 * bracket, then a confirmation. Each step follows from the stored trials alone, so a resumed run goes on as it would have.
 */
public final class Searches {
    private Searches() {}

    /**
     * The next trial, or the answer.
     *
     * @param cores the CPUs of the machine under test
     * @param trialsOfThatOrigin in order, every attempt included
     */
    public static Step next(Cell origin, Search search, List<Goal> goals, int cores, List<Trial> trialsOfThatOrigin) {
        Evidence evidence = new Evidence(origin, search, goals, cores, trialsOfThatOrigin);
        return decide(
                evidence, measure -> measure, ending -> new Step.Done(Answers.of(evidence, ending, Guide.EVENTS)));
    }

    /** The answer as far as these trials go, with each of its curve's simulations taken to so many events. */
    static Answer answer(Evidence evidence, long events) {
        return Answers.of(evidence, decide(evidence, measure -> Ending.STOPPED, ending -> ending), events);
    }

    private static <T> T decide(Evidence evidence, Function<Step.Measure, T> measure, Function<Ending, T> end) {
        if (evidence.confirmations().stream().anyMatch(trial -> Confirmation.holds(evidence.goals, trial))) {
            return end.apply(Ending.CONFIRMED);
        }
        boolean started = evidence.observations.stream().anyMatch(Observation::met);
        if (!evidence.lost(Trial.Purpose.CONFIRM).isEmpty()
                || (evidence.observations.isEmpty() && evidence.isLost(evidence.axis.generous()))) {
            return end.apply(Ending.UNMEASURABLE);
        }
        Optional<Step.Measure> wanted = started ? narrowOrConfirm(evidence) : open(evidence);
        if (wanted.isEmpty()) {
            return end.apply(Ending.OUT_OF_RANGE);
        }
        boolean affordable =
                evidence.trials.isEmpty() || evidence.costMillis(wanted.get().cell()) <= evidence.leftMillis();
        if (!affordable) {
            return end.apply(started || evidence.observations.isEmpty() ? Ending.OUT_OF_TIME : Ending.OUT_OF_RANGE);
        }
        return measure.apply(wanted.get());
    }

    /** The most generous value, and once more if it misses by what could be noise. */
    private static Optional<Step.Measure> open(Evidence evidence) {
        double value = evidence.axis.generous();
        List<Observation> misses = evidence.observations;
        boolean settled = misses.size() > 1
                || evidence.isLost(value)
                || (misses.size() == 1
                        && Obstacles.ownCpuTime(evidence.goals, misses.get(0)).isPresent());
        return settled ? Optional.empty() : Optional.of(searchAt(evidence, value));
    }

    private static Optional<Step.Measure> narrowOrConfirm(Evidence evidence) {
        Optional<Guide> guide = Guide.of(evidence, Guide.EVENTS);
        if (evidence.confirmations().isEmpty()) {
            OptionalDouble value = new Narrowing(evidence, evidence.best().orElseThrow()).next(guide);
            if (value.isPresent()) {
                return Optional.of(searchAt(evidence, value.getAsDouble()));
            }
        }
        return Confirmation.next(evidence, guide).stream()
                .mapToObj(value -> new Step.Measure(
                        Confirmation.cell(evidence, value), evidence.freshRepetition(), Trial.Purpose.CONFIRM))
                .findAny();
    }

    private static Step.Measure searchAt(Evidence evidence, double value) {
        int repetition = evidence.searchedAt(value).isEmpty() ? 0 : evidence.freshRepetition();
        return new Step.Measure(evidence.axis.cellAt(evidence.origin, value), repetition, Trial.Purpose.SEARCH);
    }
}

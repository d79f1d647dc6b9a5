package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Puts a search's evidence and its ending into words and figures. */
final class AnswerBuilder {
    private static final int CURVE_POINTS = 20;
    private static final double CURVE_MARGIN = 0.1;

    private AnswerBuilder() {}

    static Answer of(SearchState state, StopReason ending, long events, boolean predicted) {
        boolean confirmed = ending == StopReason.CONFIRMED;
        List<Observation> confirmations = state.confirmations();
        Optional<Observation> chosen = confirmations.stream()
                .filter(Observation::met)
                .reduce((earlier, later) -> later)
                .filter(trial -> confirmed || trial.equals(confirmations.get(confirmations.size() - 1)))
                .or(state::best);
        Optional<Observation> miss = state.missBelow(chosen.map(state::level).orElse(Double.POSITIVE_INFINITY));
        Optional<Goal> drawn = state.goals.stream()
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY)
                .findFirst();
        double percentile = drawn.map(Goal::percentile).orElse(99.0);
        Optional<CorrectedModel> guide = CorrectedModel.of(state, events);

        List<String> explanation = new ArrayList<>(
                chosen.map(trial -> found(state, ending, trial, miss)).orElseGet(() -> notFound(state, ending, miss)));
        for (Trial.Purpose purpose : Trial.Purpose.values()) {
            state.lost(purpose).forEach(trial -> explanation.add(lost(state, trial)));
        }
        if (predicted) {
            explanation.replaceAll(sentence -> "In the model: " + sentence);
        }
        return new Answer(
                state.origin.params(),
                state.axis.dimension().name().toLowerCase(Locale.ROOT),
                state.axis.bounds(),
                chosen.map(state::value).orElse(null),
                miss.map(state::value).orElse(null),
                state.observations.size(),
                confirmed && !predicted,
                chosen.filter(trial -> trial.isConfirmation() && !predicted)
                        .map(trial -> trial.counts().scheduled())
                        .orElse(0L),
                List.copyOf(explanation),
                chosen.flatMap(trial -> Advisor.advice(state, trial, guide, percentile))
                        .orElse(null),
                state.observations.stream()
                        .map(trial -> new Answer.Point(
                                state.value(trial), trial.latencyMs(percentile), trial.met(), trial.isConfirmation()))
                        .toList(),
                guide.map(model -> curve(state, model, percentile)).orElse(List.of()),
                percentile,
                drawn.map(Goal::bound).orElse(null));
    }

    private static List<String> found(
            SearchState state, StopReason ending, Observation chosen, Optional<Observation> miss) {
        SearchRange axis = state.axis;
        double value = state.value(chosen);
        String met = axis.words(value) + " met "
                + state.goals.stream().map(Goal::text).collect(Collectors.joining(" and "));
        List<String> sentences = new ArrayList<>();
        sentences.add(
                switch (ending) {
                    case CONFIRMED ->
                        met + ", confirmed on "
                                + NumberFormats.count(chosen.counts().scheduled())
                                + " requests that the search had not seen.";
                    case OUT_OF_RANGE ->
                        met
                                + ", but is not confirmed: even there, at the end of the range, the 95% interval does not stay within the goals.";
                    case UNMEASURABLE -> met + ", but is not confirmed: the confirmation could not be measured.";
                    case OUT_OF_TIME ->
                        met + ", but is not confirmed: the budget ran out. " + timeNeeded(state, chosen);
                    case STOPPED ->
                        met
                                + ", but is not confirmed: the run stopped before the search ended; `throttlelab resume` goes on with it.";
                });
        miss.ifPresent(trial -> sentences.add("The nearest miss is " + axis.words(state.value(trial)) + ": "
                + MissExplainer.missedGoals(state.goals, trial) + "."));
        Observation best = state.best().orElse(chosen);
        if (state.value(best) != value) {
            sentences.add(
                    axis.words(state.value(best)) + " met the goals too, but with too little room for a 95% interval.");
        }
        if (state.value(best) == axis.leanest()) {
            sentences.add("The range ends at " + axis.words(axis.leanest()) + ", so nothing beyond that was tried.");
        } else if (ending == StopReason.CONFIRMED && miss.isEmpty()) {
            sentences.add("No value was seen to miss the goals, so the true boundary may lie well beyond this one.");
        }
        return sentences;
    }

    private static String timeNeeded(SearchState state, Observation chosen) {
        int trials = state.confirmations().isEmpty() ? new Bracket(state, chosen).trialsLeft() : 0;
        long millis = trials * state.costMillis(state.origin)
                + state.costMillis(Confirmation.cell(state, state.value(chosen)));
        long budget = Math.max(state.spentMillis() + millis, state.budgetMillis + 1);
        return "It needs about " + minutes(millis) + " longer, so a search.budget of at least " + minutes(budget) + ".";
    }

    private static String minutes(long millis) {
        return millis < 120_000 ? (millis + 999) / 1000 + "s" : (millis + 59_999) / 60_000 + "m";
    }

    private static List<String> notFound(SearchState state, StopReason ending, Optional<Observation> miss) {
        if (ending == StopReason.STOPPED) {
            return List.of(
                    "No answer yet: the run stopped before the search ended; `throttlelab resume` goes on with it.");
        }
        if (ending == StopReason.UNMEASURABLE || miss.isEmpty()) {
            return List.of(
                    ending == StopReason.OUT_OF_TIME
                            ? "No answer: the budget ran out before a trial was valid."
                            : "No answer: a trial that the search needs could not be measured.");
        }
        Observation trial = miss.get();
        return List.of(
                "Nothing in range (" + state.axis.words() + ") meets the goals: even "
                        + state.axis.words(state.value(trial)) + " missed "
                        + MissExplainer.missedGoals(state.goals, trial) + ".",
                MissExplainer.cause(state, trial));
    }

    private static String lost(SearchState state, Trial trial) {
        return state.axis.words(state.value(trial)) + " could not be measured, and counts neither way: "
                + trial.reasons().stream()
                        .flatMap(String::lines)
                        .findFirst()
                        .orElse("its trials were " + trial.status().word());
    }

    /** Over the values that were measured and a little beyond, lowest first. */
    private static List<Answer.CurvePoint> curve(SearchState state, CorrectedModel guide, double percentile) {
        double lean =
                state.observations.stream().mapToDouble(state::level).min().orElseThrow() - CURVE_MARGIN;
        double span = state.axis.level(state.axis.generous()) - lean;
        // Latency climbs steeply at the lean end, so the points lie closer there.
        return IntStream.range(0, CURVE_POINTS)
                .mapToDouble(i -> state.axis.at(lean + span * Math.pow(i / (CURVE_POINTS - 1.0), 1.7)))
                .distinct()
                .sorted()
                .mapToObj(value -> new Answer.CurvePoint(
                        value, guide.simulate(guide.longRunAt(value)).latencyMs(percentile)))
                .toList();
    }
}

package dev.throttlelab.capacity;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Numerals;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.result.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Puts a search's evidence and its ending into words and figures. */
final class Answers {
    private static final int CURVE_POINTS = 20;
    private static final double CURVE_MARGIN = 0.1;

    private Answers() {}

    static Answer of(Evidence evidence, Ending ending, long events) {
        boolean confirmed = ending == Ending.CONFIRMED;
        List<Observation> confirmations = evidence.confirmations();
        Optional<Observation> chosen = confirmations.stream()
                .filter(Observation::met)
                .reduce((earlier, later) -> later)
                .filter(trial -> confirmed || trial.equals(confirmations.get(confirmations.size() - 1)))
                .or(evidence::best);
        Optional<Observation> miss =
                evidence.missBelow(chosen.map(evidence::level).orElse(Double.POSITIVE_INFINITY));
        Optional<Goal> drawn = evidence.goals.stream()
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY)
                .findFirst();
        double percentile = drawn.map(Goal::percentile).orElse(99.0);
        Optional<Guide> guide = Guide.of(evidence, events);

        List<String> explanation = new ArrayList<>(chosen.map(trial -> found(evidence, ending, trial, miss))
                .orElseGet(() -> notFound(evidence, ending, miss)));
        for (Trial.Purpose purpose : Trial.Purpose.values()) {
            evidence.lost(purpose).forEach(trial -> explanation.add(lost(evidence, trial)));
        }
        return new Answer(
                evidence.origin.params(),
                evidence.axis.dimension().name().toLowerCase(Locale.ROOT),
                chosen.map(evidence::value).orElse(null),
                miss.map(evidence::value).orElse(null),
                evidence.observations.size(),
                confirmed,
                chosen.filter(Observation::isConfirmation)
                        .map(trial -> trial.counts().scheduled())
                        .orElse(0L),
                List.copyOf(explanation),
                chosen.flatMap(trial -> Advising.advice(evidence, trial, guide, percentile))
                        .orElse(null),
                evidence.observations.stream()
                        .map(trial -> new Answer.Point(
                                evidence.value(trial),
                                trial.latencyMs(percentile),
                                trial.met(),
                                trial.isConfirmation()))
                        .toList(),
                guide.map(model -> curve(evidence, model, percentile)).orElse(List.of()),
                percentile,
                drawn.map(Goal::bound).orElse(null));
    }

    private static List<String> found(
            Evidence evidence, Ending ending, Observation chosen, Optional<Observation> miss) {
        Axis axis = evidence.axis;
        double value = evidence.value(chosen);
        String met = axis.words(value) + " met "
                + evidence.goals.stream().map(Goal::text).collect(Collectors.joining(" and "));
        List<String> sentences = new ArrayList<>();
        sentences.add(
                switch (ending) {
                    case CONFIRMED ->
                        met + ", confirmed on " + Numerals.count(chosen.counts().scheduled())
                                + " requests that the search had not seen.";
                    case OUT_OF_RANGE ->
                        met
                                + ", but is not confirmed: even there, at the end of the range, the 95% interval does not stay within the goals.";
                    case UNMEASURABLE -> met + ", but is not confirmed: the confirmation could not be measured.";
                    case OUT_OF_TIME ->
                        met + ", but is not confirmed: the budget ran out. " + timeNeeded(evidence, chosen);
                    case STOPPED ->
                        met
                                + ", but is not confirmed: the run stopped before the search ended; `throttlelab resume` goes on with it.";
                });
        miss.ifPresent(trial -> sentences.add("The nearest miss is " + axis.words(evidence.value(trial)) + ": "
                + Obstacles.missedGoals(evidence.goals, trial) + "."));
        Observation best = evidence.best().orElse(chosen);
        if (evidence.value(best) != value) {
            sentences.add(axis.words(evidence.value(best))
                    + " met the goals too, but with too little room for a 95% interval.");
        }
        if (evidence.value(best) == axis.leanest()) {
            sentences.add("The range ends at " + axis.words(axis.leanest()) + ", so nothing beyond that was tried.");
        } else if (ending == Ending.CONFIRMED && miss.isEmpty()) {
            sentences.add("No value was seen to miss the goals, so the true boundary may lie well beyond this one.");
        }
        return sentences;
    }

    private static String timeNeeded(Evidence evidence, Observation chosen) {
        int trials = evidence.confirmations().isEmpty() ? new Narrowing(evidence, chosen).trialsLeft() : 0;
        long millis = trials * evidence.costMillis(evidence.origin)
                + evidence.costMillis(Confirmation.cell(evidence, evidence.value(chosen)));
        long budget = Math.max(evidence.spentMillis() + millis, evidence.budgetMillis + 1);
        return "It needs about " + minutes(millis) + " longer, so a search.budget of at least " + minutes(budget) + ".";
    }

    private static String minutes(long millis) {
        return millis < 120_000 ? (millis + 999) / 1000 + "s" : (millis + 59_999) / 60_000 + "m";
    }

    private static List<String> notFound(Evidence evidence, Ending ending, Optional<Observation> miss) {
        if (ending == Ending.STOPPED) {
            return List.of(
                    "No answer yet: the run stopped before the search ended; `throttlelab resume` goes on with it.");
        }
        if (ending == Ending.UNMEASURABLE || miss.isEmpty()) {
            return List.of(
                    ending == Ending.OUT_OF_TIME
                            ? "No answer: the budget ran out before a trial was valid."
                            : "No answer: a trial that the search needs could not be measured.");
        }
        Observation trial = miss.get();
        return List.of(
                "Nothing in range meets the goals: even " + evidence.axis.words(evidence.value(trial)) + " missed "
                        + Obstacles.missedGoals(evidence.goals, trial) + ".",
                Obstacles.cause(evidence, trial));
    }

    private static String lost(Evidence evidence, Trial trial) {
        return evidence.axis.words(evidence.value(trial)) + " could not be measured, and counts neither way: "
                + trial.reasons().stream()
                        .flatMap(String::lines)
                        .findFirst()
                        .orElse("its trials were " + trial.status().word());
    }

    /** Over the values that were measured and a little beyond, lowest first. */
    private static List<Answer.CurvePoint> curve(Evidence evidence, Guide guide, double percentile) {
        double lean = evidence.observations.stream()
                        .mapToDouble(evidence::level)
                        .min()
                        .orElseThrow()
                - CURVE_MARGIN;
        double span = evidence.axis.level(evidence.axis.generous()) - lean;
        // Latency climbs steeply at the lean end, so the points lie closer there.
        return IntStream.range(0, CURVE_POINTS)
                .mapToDouble(i -> evidence.axis.at(lean + span * Math.pow(i / (CURVE_POINTS - 1.0), 1.7)))
                .distinct()
                .sorted()
                .mapToObj(value -> new Answer.CurvePoint(
                        value, guide.simulate(guide.longRunAt(value)).latencyMs(percentile)))
                .toList();
    }
}

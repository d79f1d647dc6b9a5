package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Builds a search's answer from its trials and the reason why it stopped. */
final class AnswerBuilder {
    private static final int CURVE_POINTS = 20;
    private static final double CURVE_MARGIN = 0.1;

    private AnswerBuilder() {}

    static Answer of(SearchState state, StopReason reason, long events, boolean predicted) {
        boolean confirmed = reason == StopReason.CONFIRMED;
        List<Observation> confirmations = state.confirmations();
        Optional<Observation> chosen = confirmations.stream()
                .filter(Observation::met)
                .reduce((earlier, later) -> later)
                .filter(trial -> confirmed || trial.equals(confirmations.get(confirmations.size() - 1)))
                .or(state::best);
        Optional<Observation> miss = state.missBelow(chosen.map(state::level).orElse(Double.POSITIVE_INFINITY));
        Optional<Goal> latencyGoal = state.goals.stream()
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY)
                .findFirst();
        double percentile = latencyGoal.map(Goal::percentile).orElse(99.0);
        Optional<CorrectedModel> model = CorrectedModel.of(state, events);

        List<Diagnostic> diagnostics = new ArrayList<>(
                chosen.map(trial -> found(state, reason, trial, miss)).orElseGet(() -> notFound(state, reason, miss)));
        for (Trial.Purpose purpose : Trial.Purpose.values()) {
            for (Trial trial : state.unmeasurable(purpose)) {
                Optional<Diagnostic> error = trial.diagnostics().stream()
                        .filter(each -> each.severity() == Severity.ERROR)
                        .findFirst();
                diagnostics.add(
                        Code.VALUE_UNMEASURABLE.with(state.range.withUnit(state.value(trial)), error.orElse(null)));
            }
        }
        if (predicted) {
            diagnostics.replaceAll(Code.IN_THE_MODEL::with);
        }
        return new Answer(
                state.origin.params(),
                state.range.dimension().name().toLowerCase(Locale.ROOT),
                state.range.bounds(),
                chosen.map(state::value).orElse(null),
                miss.map(state::value).orElse(null),
                state.observations.size(),
                confirmed && !predicted,
                chosen.filter(trial -> trial.isConfirmation() && !predicted)
                        .map(trial -> trial.counts().scheduled())
                        .orElse(0L),
                List.copyOf(diagnostics),
                chosen.flatMap(trial -> Advisor.advice(state, trial, model, percentile))
                        .orElse(null),
                state.observations.stream()
                        .map(trial -> new Answer.Point(
                                state.value(trial), trial.latencyMs(percentile), trial.met(), trial.isConfirmation()))
                        .toList(),
                model.map(fitted -> curve(state, fitted, percentile)).orElse(List.of()),
                percentile,
                latencyGoal.map(Goal::bound).orElse(null));
    }

    private static List<Diagnostic> found(
            SearchState state, StopReason reason, Observation chosen, Optional<Observation> miss) {
        String value = state.withUnit(chosen);
        String goals = state.goals.stream().map(Goal::text).collect(Collectors.joining(" and "));
        List<Diagnostic> all = new ArrayList<>();
        all.add(
                switch (reason) {
                    case CONFIRMED ->
                        Code.ANSWER_CONFIRMED.with(
                                value, goals, (double) chosen.counts().scheduled());
                    case OUT_OF_RANGE -> Code.ANSWER_UNCERTAIN.with(value, goals);
                    case UNMEASURABLE -> Code.ANSWER_UNMEASURABLE.with(value, goals);
                    case STOPPED -> Code.ANSWER_STOPPED.with(value, goals);
                    case OUT_OF_BUDGET -> {
                        long more = millisNeeded(state, chosen);
                        long budget = Math.max(state.spentMillis() + more, state.budgetMillis + 1);
                        yield Code.ANSWER_OUT_OF_BUDGET.with(value, goals, roundedUp(more), roundedUp(budget));
                    }
                });
        miss.ifPresent(trial -> all.add(Code.NEAREST_MISS.with(state.withUnit(trial), missedGoals(state, trial))));
        Observation best = state.best().orElse(chosen);
        if (state.value(best) != state.value(chosen)) {
            all.add(Code.MET_WITHOUT_MARGIN.with(state.withUnit(best)));
        }
        if (state.value(best) == state.range.tightest()) {
            all.add(Code.RANGE_ENDED.with(state.withUnit(best)));
        } else if (reason == StopReason.CONFIRMED && miss.isEmpty()) {
            all.add(Code.NO_MISS_SEEN.with());
        }
        return all;
    }

    private static long millisNeeded(SearchState state, Observation chosen) {
        int trials = state.confirmations().isEmpty() ? new Bracket(state, chosen).trialsLeft() : 0;
        return trials * state.costMillis(state.origin)
                + state.costMillis(Confirmation.cell(state, state.value(chosen)));
    }

    private static String roundedUp(long millis) {
        return millis < 120_000 ? (millis + 999) / 1000 + "s" : (millis + 59_999) / 60_000 + "m";
    }

    private static List<Diagnostic> notFound(SearchState state, StopReason reason, Optional<Observation> miss) {
        if (reason == StopReason.STOPPED) {
            return List.of(Code.SEARCH_STOPPED.with());
        }
        if (reason == StopReason.UNMEASURABLE || miss.isEmpty()) {
            return List.of(
                    (reason == StopReason.OUT_OF_BUDGET ? Code.SEARCH_OUT_OF_BUDGET : Code.SEARCH_UNMEASURABLE).with());
        }
        Answer.Range range = state.range.bounds();
        return List.of(
                Code.NOTHING_IN_RANGE.with(
                        range.from(),
                        range.to() == null ? null : state.range.withUnit(range.to()),
                        range.to() == null ? state.range.withUnit(range.from()) : null,
                        state.withUnit(miss.get()),
                        missedGoals(state, miss.get())),
                MissExplainer.cause(state, miss.get()));
    }

    /** Each missed goal with what was measured. */
    private static String missedGoals(SearchState state, Observation trial) {
        StringJoiner missed = new StringJoiner(" and ");
        for (int i = 0; i < state.goals.size(); i++) {
            Goal goal = state.goals.get(i);
            CellSummary.GoalResult result = trial.summary().goals().get(i);
            Double value = result.value();
            if (!result.met()) {
                missed.add(goal.text() + " (" + (value == null ? "not measured" : NumberFormats.against(goal, value))
                        + ")");
            }
        }
        return missed.toString();
    }

    /** Over the values that were measured and a little beyond, lowest first. */
    private static List<Answer.CurvePoint> curve(SearchState state, CorrectedModel model, double percentile) {
        double tight =
                state.observations.stream().mapToDouble(state::level).min().orElseThrow() - CURVE_MARGIN;
        double span = state.range.level(state.range.loosest()) - tight;
        // Latency climbs steeply at the tight end, so the points lie closer there.
        return IntStream.range(0, CURVE_POINTS)
                .mapToDouble(i -> state.range.at(tight + span * Math.pow(i / (CURVE_POINTS - 1.0), 1.7)))
                .distinct()
                .sorted()
                .mapToObj(value -> new Answer.CurvePoint(
                        value, model.simulate(model.longRunAt(value)).latencyMs(percentile)))
                .toList();
    }
}

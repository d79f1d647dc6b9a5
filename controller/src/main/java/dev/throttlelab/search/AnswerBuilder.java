package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.diagnostic.AnswerCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ModelCode;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.Manifest;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a search's answer from its trials and the reason why it stopped. */
final class AnswerBuilder {
    private static final int CURVE_POINTS = 20;
    private static final double CURVE_MARGIN = 0.1;

    /** What is drawn when no goal bounds latency. */
    private static final Goal P99 = new Goal("p99", null, Goal.Metric.LATENCY, 99, Double.POSITIVE_INFINITY, false);

    private final SearchState state;
    private final StopReason reason;

    /** The value that is given as the answer. */
    private final Optional<MeasuredValue> chosen;

    private final Optional<MeasuredValue> miss;
    private final Optional<Goal> binding;

    /** The latency goal that points, curve and advice are about. */
    private final Goal drawn;

    /** Empty if it does not describe the target, or does not fit. */
    private final Optional<CorrectedModel> model;

    private final Optional<MeasuredValue> misfit;

    AnswerBuilder(SearchState state, StopReason reason, long events) {
        this.state = state;
        this.reason = reason;
        Optional<MeasuredValue> latest = state.candidates.stream().reduce((earlier, later) -> later);
        this.chosen = new CandidateChooser(state)
                .confirmed()
                .or(() -> latest.filter(MeasuredValue::met))
                .or(() -> reason == StopReason.EXHAUSTED ? Optional.empty() : state.best());
        this.miss = reason == StopReason.EXHAUSTED && chosen.isEmpty() && latest.isPresent()
                ? latest
                : state.missBelow(chosen.map(each -> each.level).orElse(Double.POSITIVE_INFINITY));
        // Goals that are all met by far are told apart better by the nearest miss.
        this.binding = chosen.filter(MeasuredValue::isInformative)
                .or(() -> miss.filter(each -> !each.isSaturated()))
                .or(() -> chosen)
                .map(MeasuredValue::bindingGoal);
        this.drawn = Stream.concat(binding.stream(), state.goals.stream())
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY)
                .findFirst()
                .orElse(P99);
        Optional<CorrectedModel> corrected = state.range.split() == null && !state.observations.isEmpty()
                ? CorrectedModel.of(state, drawn, events)
                : Optional.empty();
        this.misfit = corrected.flatMap(CorrectedModel::misfit);
        this.model = corrected.filter(any -> misfit.isEmpty());
    }

    Answer build(String runtime) {
        boolean predicted = runtime.equals(Manifest.MODEL);
        List<Diagnostic> diagnostics = new AnswerExplainer(state, reason, miss).explain(chosen, binding);
        if (predicted) {
            diagnostics.replaceAll(AnswerCode.IN_THE_MODEL::with);
        } else {
            misfit.ifPresent(at -> diagnostics.add(ModelCode.SEARCH_MISFIT.with(state.withUnit(at))));
        }
        Optional<MeasuredValue> starts = chosen.filter(each -> each.isConfirmation() && !predicted);
        Optional<BeforeAndAfter> beside = chosen.map(each -> new BeforeAndAfter(state, each));
        return new Answer(
                state.origin.params(),
                state.range.dimension().name().toLowerCase(Locale.ROOT),
                state.range.bounds(),
                chosen.map(this::shown).orElse(null),
                miss.map(this::shown).orElse(null),
                state.observations.size(),
                reason == StopReason.CONFIRMED && !predicted,
                starts.map(MeasuredValue::requests).orElse(0L),
                starts.map(each -> each.trials.size()).orElse(0),
                reasonWord(),
                binding.map(Goal::text).orElse(null),
                starts.map(this::latency).orElse(null),
                List.copyOf(diagnostics),
                chosen.flatMap(each -> Advisor.advice(state, each, model, drawn, runtime))
                        .orElse(null),
                state.observations.stream()
                        .map(state::alone)
                        .map(trial -> new Answer.Point(
                                shown(trial), trial.latencyMs(drawn), trial.met(), trial.isConfirmation()))
                        .toList(),
                // A prediction's points are the model's figures already.
                model.filter(any -> !predicted).map(this::curve).orElse(List.of()),
                drawn.request(),
                drawn.percentile(),
                drawn.equals(P99) || drawn.awaitsToday() ? null : drawn.bound(),
                beside.map(BeforeAndAfter::limits).orElse(List.of()),
                beside.map(BeforeAndAfter::p99).orElse(List.of()));
    }

    private double shown(MeasuredValue measured) {
        return state.range.shown(measured.exactValue());
    }

    private @Nullable String reasonWord() {
        return switch (reason) {
            case CONFIRMED, STOPPED -> null;
            case OUT_OF_BUDGET -> Answer.BUDGET;
            case EXHAUSTED -> MissExplainer.reason(state, chosen.or(() -> miss).orElseThrow());
            case UNMEASURABLE -> {
                boolean lagged = state.trials.get(state.trials.size() - 1).has(TrialCode.DRIVER_FELL_BEHIND);
                yield (lagged ? TailCause.DRIVER : TailCause.UNKNOWN).word();
            }
        };
    }

    private Answer.Latency latency(MeasuredValue starts) {
        PercentileIntervals.Interval interval = starts.interval(drawn);
        return new Answer.Latency(starts.latencyMs(drawn), interval.lowMs(), interval.highMs());
    }

    /** Over the values that were measured and a little beyond, lowest first. */
    private List<Answer.CurvePoint> curve(CorrectedModel fitted) {
        double tight = state.all().mapToDouble(each -> each.level).min().orElseThrow() - CURVE_MARGIN;
        double span = state.range.level(state.range.loosest()) - tight;
        // Latency climbs steeply at the tight end, so the points lie closer there.
        return IntStream.range(0, CURVE_POINTS)
                .mapToDouble(i -> state.range.at(tight + span * Math.pow(i / (CURVE_POINTS - 1.0), 1.7)))
                .distinct()
                .sorted()
                .mapToObj(value -> {
                    Answer.Latency expected = fitted.withRange(value);
                    return new Answer.CurvePoint(value, expected.value(), expected.low(), expected.high());
                })
                .toList();
    }
}

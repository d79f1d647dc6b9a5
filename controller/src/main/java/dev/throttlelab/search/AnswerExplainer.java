package dev.throttlelab.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.diagnostic.AnswerCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says what a search found and how sure that is, or why it found nothing.
 *
 * @param miss the nearest value that missed the goals
 */
record AnswerExplainer(SearchState state, StopReason reason, Optional<MeasuredValue> miss) {
    List<Diagnostic> explain(Optional<MeasuredValue> chosen, Optional<Goal> binding) {
        List<Diagnostic> all = new ArrayList<>();
        if (chosen.isPresent()) {
            all.add(found(chosen.get()));
            shape(chosen.get()).ifPresent(all::add);
            binding.filter(goal -> state.goals.size() > 1)
                    .ifPresent(goal -> all.add(AnswerCode.BINDING_GOAL.with(goal.text())));
            all.addAll(surroundings(chosen.get()));
            state.search.services().stream()
                    .filter(name -> !state.range.moved(state.origin).contains(name))
                    .forEach(name -> all.add(AnswerCode.LIMIT_KEPT.with(name)));
            chosen.get().last().cell().services().stream()
                    .filter(Service::scalesSooner)
                    .forEach(service -> all.add(AnswerCode.SCALES_SOONER.with(service.name())));
        } else {
            all.add(notFound());
        }
        if (reason == StopReason.EXHAUSTED) {
            MeasuredValue loosest = chosen.or(() -> miss).orElseThrow();
            if (loosest.isUnaffectedByQuota()) {
                all.add(AnswerCode.MORE_QUOTA_CANNOT_HELP.with(
                        state.withUnit(loosest), requireNonNullElse(loosest.throttledShare(), 0.0)));
            }
            if (!loosest.met() || loosest.isUnaffectedByQuota()) {
                all.add(MissExplainer.cause(state, loosest));
            }
        }
        if (!state.unsettled.isEmpty()) {
            all.add(AnswerCode.STARTS_UNSETTLED.with(state.unsettled.size()));
        }
        for (Trial.Purpose purpose : Trial.Purpose.values()) {
            for (Trial trial : state.unmeasurable(purpose)) {
                Optional<Diagnostic> error = trial.errors().stream().findFirst();
                all.add(AnswerCode.VALUE_UNMEASURABLE.with(
                        purpose == Trial.Purpose.TODAY
                                ? "The system under today's limits"
                                : state.range.withUnit(state.value(trial)),
                        error.orElse(null)));
            }
        }
        return all;
    }

    private Diagnostic found(MeasuredValue chosen) {
        String value = state.withUnit(chosen);
        String goals = state.goals.stream().map(Goal::text).collect(Collectors.joining(" and "));
        boolean restarted = !(state.origin.target() instanceof Target.Url);
        return switch (reason) {
            case CONFIRMED ->
                AnswerCode.ANSWER_CONFIRMED_BY_STARTS.with(
                        value,
                        goals,
                        restarted ? chosen.trials.size() : null,
                        restarted ? null : chosen.trials.size(),
                        (double) chosen.requests(),
                        chosen.seconds() * 1000);
            case EXHAUSTED -> AnswerCode.ANSWER_UNCERTAIN.with(value, goals);
            case UNMEASURABLE -> AnswerCode.ANSWER_UNMEASURABLE.with(value, goals);
            case STOPPED -> AnswerCode.ANSWER_STOPPED.with(value, goals);
            case OUT_OF_BUDGET -> {
                long more = millisNeeded(chosen);
                yield AnswerCode.ANSWER_OUT_OF_BUDGET.with(
                        value, goals, roundedUp(more), roundedUp(state.spentMillis() + more));
            }
        };
    }

    /** For a load that is not steady: which rate the answer is, or how far its limit lies above the mean use. */
    private Optional<Diagnostic> shape(MeasuredValue chosen) {
        LoadProfile profile = chosen.last().cell().load().profile();
        if (!state.range.isRate()) {
            return profile.steady() || chosen.demand() == 0
                    ? Optional.empty()
                    : Optional.of(
                            AnswerCode.ANSWER_OVER_MEAN_USE.with(chosen.value / chosen.demand(), chosen.demand()));
        }
        double factor = profile.meanRate() / state.origin.load().profile().meanRate();
        return profile.rateVaries()
                ? Optional.of((state.origin.load().journeys().isEmpty()
                                ? AnswerCode.ANSWER_IS_MEAN_RATE
                                : AnswerCode.ANSWER_IS_MEAN_JOURNEY_RATE)
                        .with(factor, profile.peakRate()))
                : Optional.empty();
    }

    /** What is known of the values on the tight side of the answer. */
    private List<Diagnostic> surroundings(MeasuredValue chosen) {
        List<Diagnostic> all = new ArrayList<>();
        miss.ifPresent(each -> all.add(AnswerCode.NEAREST_MISS.with(state.withUnit(each), whyMissed(each))));
        MeasuredValue best =
                state.best().filter(each -> each.level < chosen.level).orElse(chosen);
        if (best.value != chosen.value) {
            all.add(AnswerCode.MET_WITHOUT_MARGIN.with(state.withUnit(best)));
        }
        if (best.value == state.range.tightest()) {
            all.add(
                    state.range.split() == null
                            ? AnswerCode.RANGE_ENDED.with(state.withUnit(best))
                            : AnswerCode.ALL_AT_LEAST.with(state.withUnit(best)));
        } else if (miss.isEmpty() && best.level - best.floor() <= 2 * state.range.resolution()) {
            all.add(AnswerCode.BOUND_BY_DEMAND.with(best.demand()));
        } else if (reason == StopReason.CONFIRMED && state.all().allMatch(MeasuredValue::met)) {
            all.add(AnswerCode.NO_MISS_SEEN.with());
        }
        return all;
    }

    private long millisNeeded(MeasuredValue chosen) {
        SearchStep next = SearchStrategy.wanted(state).orElseThrow();
        if (next.purpose() == Trial.Purpose.CONFIRM) {
            return SearchStrategy.millisNeeded(state, next);
        }
        return Math.max(1, new Bracket(state, chosen).trialsLeft()) * state.costMillis(next)
                + SearchStrategy.millisNeeded(state, Confirmation.start(state, chosen.value));
    }

    private static String roundedUp(long millis) {
        return millis < 120_000 ? (millis + 999) / 1000 + "s" : (millis + 59_999) / 60_000 + "m";
    }

    private Diagnostic notFound() {
        if (SearchStrategy.lacksToday(state)) {
            return AnswerCode.TODAY_UNKNOWN.with();
        }
        if (reason != StopReason.EXHAUSTED) {
            return (reason == StopReason.STOPPED
                            ? AnswerCode.SEARCH_STOPPED
                            : reason == StopReason.OUT_OF_BUDGET
                                    ? AnswerCode.SEARCH_OUT_OF_BUDGET
                                    : AnswerCode.SEARCH_UNMEASURABLE)
                    .with();
        }
        MeasuredValue missed = miss.orElseThrow();
        if (missed.value != state.range.loosest()) {
            return AnswerCode.MISSED_ON_FRESH_STARTS.with(
                    state.withUnit(missed), missedGoals(missed), missed.trials.size());
        }
        Answer.Range range = state.range.bounds();
        return AnswerCode.NOTHING_IN_RANGE.with(
                range.from(),
                range.to() == null ? null : state.range.withUnit(range.to()),
                range.to() == null ? state.range.withUnit(range.from()) : null,
                state.withUnit(missed),
                missedGoals(missed));
    }

    /** What follows "missed": each goal with what was measured. */
    private String missedGoals(MeasuredValue measured) {
        String goals = misses(
                measured,
                (goal, value) -> goal.text() + " ("
                        + (value == null ? "not measured" : NumberFormats.against(goal, value)) + ")");
        return goals.isEmpty() ? "the goals, since " + missWithinBounds(measured) : goals;
    }

    /** A clause for each missed goal, such as "p99 reached 162 ms against a goal of 150 ms". */
    private String whyMissed(MeasuredValue measured) {
        String clauses = misses(
                measured,
                (goal, value) -> goal.text().substring(0, goal.text().lastIndexOf('<'))
                        + (value == null
                                ? "was not measured"
                                : "reached " + NumberFormats.against(goal, value) + " against a goal of "
                                        + NumberFormats.against(goal, goal.bound())));
        return clauses.isEmpty() ? missWithinBounds(measured) : clauses;
    }

    private String misses(MeasuredValue measured, BiFunction<Goal, @Nullable Double, String> words) {
        StringJoiner missed = new StringJoiner(" and ");
        for (int i = 0; i < state.goals.size(); i++) {
            Goal goal = state.goals.get(i);
            Double value = measured.summary.goals().get(i).value();
            if (value == null ? !measured.summary.goals().get(i).met() : !goal.allows(value)) {
                missed.add(words.apply(goal, value));
            }
        }
        return missed.toString();
    }

    /** Failures or a backlog miss goals whose figures were still within bounds. */
    private static String missWithinBounds(MeasuredValue measured) {
        if (measured.mostlyFailed()) {
            return "most " + (measured.summary.byJourney().isEmpty() ? "requests" : "journeys") + " failed";
        }
        return requireNonNull(measured.summary.requests()).lightenedLoad()
                ? "failures kept too many steps from being sent"
                : "the backlog grew (the load needs " + NumberFormats.cpus(NumberFormats.brief(measured.demand()))
                        + ")";
    }
}

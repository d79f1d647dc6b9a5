package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Judges the search on seeded made-up services whose true limit is known, beside plain bisection. */
public final class SearchEvaluation {
    static final List<String> KINDS =
            List.of("steady", "heavy tail", "GC pauses", "a lock", "a database", "noisy", "all at once");

    /** One service, with a goal that it truly meets from {@code trueCpus} up. */
    public record Case(String kind, FluidService service, Plan plan, int cores, double trueCpus, long seed) {
        Cell origin() {
            return plan.cells().get(0);
        }

        Trial measure(SearchStep step, int sequence) {
            Scenario scenario = Scenario.of(step.cell(), step.repetition(), cores);
            return SmallPlans.trial(step, origin().id(), service.measure(scenario, IndexedRandom.bits(seed, sequence)));
        }

        SearchState state(List<Trial> trials) {
            return new SearchState(origin(), plan.search(), plan.goals(), cores, trials);
        }
    }

    /** How one search ended. The ratio is the answer over the true limit, and infinite without a confirmed answer. */
    public record Result(String kind, double ratio, int trials, int confirmations, long millis) {
        static Result of(Case one, double cpus, List<Trial> trials) {
            return new Result(
                    one.kind,
                    cpus / one.trueCpus,
                    trials.size(),
                    (int) trials.stream()
                            .filter(trial -> trial.purpose() == Trial.Purpose.CONFIRM)
                            .count(),
                    trials.stream().mapToLong(Trial::elapsedMillis).sum());
        }

        public boolean meets() {
            return ratio >= 1 && Double.isFinite(ratio);
        }

        public boolean close() {
            return ratio <= 1.25;
        }
    }

    private SearchEvaluation() {}

    /** The goal lies 1.3 to 3 times above the p99 that the service has with every core, so that a limit can miss it. */
    public static Case make(long seed, int index, int truthRequests) {
        long own = IndexedRandom.bits(seed, index);
        Random random = new Random(own);
        String kind = KINDS.get(index % KINDS.size());
        Predicate<String> has = trait -> kind.equals(trait) || kind.equals("all at once");
        int cores = 2 << random.nextInt(3);
        int workers = List.of(1, 4, 16, 200).get(random.nextInt(4));
        double cpuMs = 2 * Math.pow(15, random.nextDouble());
        double locked = has.test("a lock") ? 0.3 + 0.4 * random.nextDouble() : 0;
        double capacity = Math.min(Math.min(cores, workers), locked == 0 ? cores : 1 / locked);
        long rate =
                Math.max(10, Math.min(400, Math.round(capacity * (0.1 + 0.25 * random.nextDouble()) * 1000 / cpuMs)));
        FluidService service = new FluidService(
                cpuMs,
                workers,
                has.test("heavy tail") ? 1.6 + random.nextDouble() : 0,
                has.test("GC pauses") ? cpuMs * (5 + 15 * random.nextDouble()) : 0,
                locked,
                has.test("a database") ? 5 + 25 * random.nextDouble() : 0,
                has.test("noisy") ? 0.04 : 0);
        Scenario scenario = Scenario.of(
                SmallPlans.plan(SmallPlans.OWN, "load.rate=" + rate).cells().get(0), 0, cores);
        long goalMs = (long) Math.ceil(
                service.trueP99Ms(scenario.withCpus(cores), truthRequests) * (1.3 + 1.7 * random.nextDouble()));
        double missed = rate * cpuMs / 1000;
        double met = cores;
        while (met / missed > 1.005) {
            double middle = Math.sqrt(missed * met);
            if (service.trueP99Ms(scenario.withCpus(middle), truthRequests) < goalMs) {
                met = middle;
            } else {
                missed = middle;
            }
        }
        Plan plan = SmallPlans.plan(
                SmallPlans.OWN + "goals: [p99 < " + goalMs + "ms]\nsearch: {for: cpus, budget: 300m}",
                "load.rate=" + rate,
                "load.seed=" + (index + 1));
        return new Case(kind, service, plan, cores, met, own);
    }

    public static Result search(Case one) {
        List<Trial> trials = new ArrayList<>();
        while (true) {
            SearchState state = one.state(trials);
            SearchStep step = SearchStrategy.next(state).orElse(null);
            if (step == null) {
                Answer answer = SearchStrategy.answer(state, 1, false);
                return Result.of(one, answer.confirmed() ? answer.value() : Double.POSITIVE_INFINITY, trials);
            }
            trials.add(one.measure(step, trials.size()));
        }
    }

    /** Halves the same range to the same precision, then confirms by the same rule, but without the model. */
    public static Result bisect(Case one) {
        SearchRange range = one.state(List.of()).range;
        List<Trial> trials = new ArrayList<>();
        double missed = range.tightest();
        double met = range.loosest();
        double value = met;
        do {
            trials.add(one.measure(
                    new SearchStep(range.cellAt(one.origin(), value), 0, Trial.Purpose.SEARCH), trials.size()));
            if (last(one, trials).met()) {
                met = value;
            } else {
                missed = value;
            }
            value = Math.round((missed + met) * 500) / 1000.0;
        } while (met / missed > 1 + range.precision() && value > missed && value < met);
        while (missed < range.loosest()) {
            SearchState state = one.state(trials);
            OptionalDouble next = Confirmation.next(state, Optional.empty());
            if (next.isEmpty()) {
                break;
            }
            trials.add(one.measure(
                    new SearchStep(
                            Confirmation.cell(state, next.getAsDouble()),
                            state.freshRepetition(),
                            Trial.Purpose.CONFIRM),
                    trials.size()));
            if (Confirmation.holds(one.plan.goals(), last(one, trials))) {
                return Result.of(one, next.getAsDouble(), trials);
            }
        }
        return Result.of(one, Double.POSITIVE_INFINITY, trials);
    }

    private static Observation last(Case one, List<Trial> trials) {
        return Observation.allOf(trials.subList(trials.size() - 1, trials.size()), one.plan.goals())
                .get(0);
    }

    public static double median(List<Result> results, ToDoubleFunction<Result> figure) {
        double[] sorted = results.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}

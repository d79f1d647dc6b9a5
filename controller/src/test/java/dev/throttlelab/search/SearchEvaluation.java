package dev.throttlelab.search;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Judges the search on seeded made-up services whose true limit is known. */
public final class SearchEvaluation {
    /** A shop is a mix of cheap and costly requests at 100 per second, like the five real services. */
    static final List<String> KINDS = List.of(
            "a shop",
            "a shop that varies",
            "a shop that starts slower",
            "a shop that starts faster",
            "steady",
            "heavy tail",
            "GC pauses",
            "a lock",
            "a database",
            "noisy",
            "all at once");

    private static final int CHECK_REPETITION = 1000;

    /**
     * One service, with a goal that it truly meets from {@code trueCpus} up.
     *
     * @param warmSlowness its CPU time after a start under the loosest limit, as a multiple of that under its own
     */
    public record Case(
            String kind, FluidService service, Plan plan, int cores, double trueCpus, double warmSlowness, long seed) {
        Cell origin() {
            return plan.cells().get(0);
        }

        /** The windows that narrow the range share one start. */
        Trial measure(SearchStep step, int sequence) {
            long own = IndexedRandom.bits(seed, sequence);
            double speed = step.purpose() == Trial.Purpose.SEARCH
                    ? warmSlowness * service.slowness(seed)
                    : service.slowness(own);
            return SmallPlans.trial(
                    step,
                    origin().id(),
                    service.measure(Scenario.of(step.cell(), step.repetition(), cores), speed, own));
        }

        SearchState state(List<Trial> trials) {
            return new SearchState(origin(), plan.search(), plan.goals(), cores, trials);
        }

        /** Whether ten minutes on a start of their own meet the goal. */
        boolean meetsForTenMinutes(double cpus, int start) {
            Scenario scenario =
                    Scenario.of(Cells.withDuration(origin(), Duration.ofMinutes(10)), CHECK_REPETITION + start, cores);
            double speed = service.slowness(IndexedRandom.bits(seed, CHECK_REPETITION + start));
            return plan.goals().get(0).allows(service.p99Ms(scenario.withCpus(cpus), speed));
        }
    }

    /**
     * How one search ended.
     *
     * @param ratio the answer over the true limit; infinite without a confirmed answer
     * @param holds whether an independent run of ten minutes met the goal
     * @param tight whether another missed it with 20% less CPU
     * @param minutes of measuring, without start-ups and warm-ups
     */
    public record Result(
            String kind, double ratio, boolean holds, boolean tight, int windows, int starts, double minutes) {}

    private SearchEvaluation() {}

    /** The goal lies well above the p99 that the service has with every core, so that a limit can miss it. */
    public static Case make(long seed, int index, int truthRequests) {
        long own = IndexedRandom.bits(seed, index);
        Random random = new Random(own);
        String kind = KINDS.get(index % KINDS.size());
        Predicate<String> has = trait -> kind.equals(trait) || kind.equals("all at once");
        boolean shop = kind.startsWith("a shop");
        int cores = shop ? 2 : 2 << random.nextInt(3);
        int workers = shop ? 16 : List.of(1, 4, 16, 200).get(random.nextInt(4));
        double cpuMs = shop ? 2 + random.nextDouble() : 2 * Math.pow(15, random.nextDouble());
        double locked = has.test("a lock") ? 0.3 + 0.4 * random.nextDouble() : 0;
        double capacity = Math.min(Math.min(cores, workers), locked == 0 ? cores : 1 / locked);
        long rate = shop
                ? 100
                : Math.max(10, Math.min(400, Math.round(capacity * (0.1 + 0.25 * random.nextDouble()) * 1000 / cpuMs)));
        FluidService service = new FluidService(
                cpuMs,
                workers,
                has.test("heavy tail") ? 1.6 + random.nextDouble() : 0,
                has.test("GC pauses") ? cpuMs * (5 + 15 * random.nextDouble()) : 0,
                locked,
                has.test("a database") ? 5 + 25 * random.nextDouble() : 0,
                has.test("noisy") || kind.endsWith("varies") ? 0.05 : 0,
                0,
                shop ? 0.2 : 0);
        Scenario scenario = Scenario.of(
                SmallPlans.plan(SmallPlans.OWN, "load.rate=" + rate).cells().get(0), 0, cores);
        long goalMs = shop
                ? 50
                : (long) Math.ceil(
                        service.trueP99Ms(scenario.withCpus(cores), truthRequests) * (1.3 + 1.7 * random.nextDouble()));
        double missed = rate * cpuMs / 1000;
        double met = cores;
        while (met / missed > 1.01) {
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
                "load.seed=" + (own >>> 40));
        double warmSlowness = kind.endsWith("slower") ? 0.8 : kind.endsWith("faster") ? 1.3 : 1;
        return new Case(kind, service, plan, cores, met, warmSlowness, own);
    }

    public static Result search(Case one) {
        List<Trial> trials = new ArrayList<>();
        SearchState state = one.state(trials);
        for (var step = SearchStrategy.next(state); step.isPresent(); step = SearchStrategy.next(state)) {
            trials.add(one.measure(step.get(), trials.size()));
            state = one.state(trials);
        }
        Optional<Double> cpus = new CandidateChooser(state).confirmed().map(starts -> starts.value);
        return new Result(
                one.kind,
                cpus.orElse(Double.POSITIVE_INFINITY) / one.trueCpus,
                cpus.filter(value -> one.meetsForTenMinutes(value, 0)).isPresent(),
                cpus.filter(value -> !one.meetsForTenMinutes(0.8 * value, 1)).isPresent(),
                state.windows.size(),
                trials.size() - state.windows.size(),
                Measurements.windowNanos(Measurements.valid(trials)) / 60e9);
    }

    public static double median(List<Result> results, ToDoubleFunction<Result> figure) {
        double[] sorted = results.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}

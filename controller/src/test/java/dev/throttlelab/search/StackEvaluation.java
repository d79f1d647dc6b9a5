package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Sizing;
import dev.throttlelab.analysis.cell.Today;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.search.FluidStack.Tier;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** A search of a made-up stack on a machine whose speed drifts, and the checks of its answer. */
final class StackEvaluation {
    private static final int CHECK_REPETITION = 1000;

    final List<Tier> tiers;
    final Cell origin;
    final List<Trial> trials = new ArrayList<>();
    Search search;
    Goal goal;

    private final Random random;
    private final double driftPhase;

    /** Today each service has three times its mean use and 0.2 CPUs more. The goal is far above what no limits give. */
    StackEvaluation(List<Tier> tiers, int rate, long seed) {
        this.tiers = tiers;
        this.random = new Random(seed);
        this.driftPhase = new Random(seed * 7919 + 1).nextDouble() * 2000;
        Cell one = SmallPlans.plan(SmallPlans.OWN, "load.rate=" + rate, "load.arrivals=poisson", "load.seed=" + seed)
                .cells()
                .get(0);
        List<Service> services = tiers.stream()
                .map(tier -> {
                    Limits today = Limits.NONE.withCpus(CpuLimit.of(Math.min(2, 3 * use(tier, rate) + 0.2)));
                    return new Service(tier.name(), one.target(), tier.replicas(), today, today);
                })
                .toList();
        origin = new Cell(one.id(), one.params(), one.settings(), services, null, one.load());
        search = new Search(
                Search.Dimension.CPUS,
                null,
                null,
                0.05,
                1_800_000,
                tiers.stream().map(Tier::name).toList());
        double unlimitedMs = new FluidStack(tiers, limited(tier -> 2), CHECK_REPETITION, 1).p99Ms();
        goal = GoalParser.parse("p99 < " + Math.round(1.5 * unlimitedMs + 30) + "ms");
    }

    /** A proxy, an application and a database, and for every other seed a cache. Half the proxies have a health check. Half the proxies have a health check. */
    static StackEvaluation random(long seed) {
        Random random = new Random(new Random(seed).nextLong());
        int rate = 40 + random.nextInt(40);
        double appMs = (200 + 250 * random.nextDouble()) / rate;
        double dbMs = appMs * (0.08 + 0.3 * random.nextDouble());
        List<Tier> tiers = new ArrayList<>(List.of(
                new Tier("proxy", 1, 0.4, 0.5, seed % 4 < 2 ? 0 : 6),
                new Tier("app", seed % 3 == 0 ? 2 : 1, appMs, appMs * (1 + 2 * random.nextDouble()), 10),
                new Tier("db", 1, dbMs, dbMs * (1 + 4 * random.nextDouble()), 15 * random.nextDouble())));
        if (seed % 2 == 0) {
            tiers.add(new Tier("cache", 1, 0.3, 0, 0));
        }
        return new StackEvaluation(tiers, rate, seed);
    }

    static double use(Tier tier, double rate) {
        return (rate * (0.85 * tier.readMs() + 0.15 * tier.writeMs()) + tier.choreMs()) / 1000 / tier.replicas();
    }

    SearchState state() {
        return new SearchState(origin, search, List.of(goal), FluidStack.CORES, trials);
    }

    Answer run() {
        return run(Integer.MAX_VALUE);
    }

    /** Stops once there are so many trials. */
    Answer run(int most) {
        for (var step = SearchStrategy.next(state());
                step.isPresent() && trials.size() < most;
                step = SearchStrategy.next(state())) {
            FluidStack window =
                    new FluidStack(tiers, step.get().cell(), step.get().repetition(), cost());
            trials.add(SmallPlans.trial(step.get(), origin.id(), window.measurement()));
        }
        return SearchStrategy.answer(state(), 1000, "docker");
    }

    double minutes() {
        return Measurements.windowNanos(Measurements.valid(trials)) / 60e9;
    }

    /** It swings by 15% and back in half an hour, and differs by 3% between windows. */
    private double cost() {
        return (1 + 0.075 * Math.sin(driftPhase + 2 * Math.PI * minutes() / 30))
                * Math.exp(0.03 * random.nextGaussian());
    }

    /** Whether ten minutes of other arrivals meet the goal at a multiple of the answer's limits. */
    boolean holds(Answer answer, double multiple) {
        return holds(tier -> multiple * limitOf(answer, tier.name()).cpus());
    }

    static Sizing.Limit limitOf(Answer answer, String name) {
        return answer.services().stream()
                .filter(service -> service.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    /** The total at the smallest multiple of each tier's mean use that meets the goal for ten minutes. */
    double commonMultipleTotal() {
        double rate = origin.load().profile().meanRate();
        return leastTotal(tier -> use(tier, rate), 1.2, 5);
    }

    /** The same for a multiple of the answer, which takes its margin off. */
    double totalWithoutMargin(Answer answer) {
        return leastTotal(tier -> limitOf(answer, tier.name()).cpus(), 0.7, 1.1);
    }

    private double leastTotal(ToDoubleFunction<Tier> cpus, double from, double to) {
        double low = from;
        double high = to;
        while (high > 1.03 * low) {
            double middle = Math.sqrt(low * high);
            if (holds(tier -> middle * cpus.applyAsDouble(tier))) {
                high = middle;
            } else {
                low = middle;
            }
        }
        return high
                * tiers.stream()
                        .mapToDouble(tier -> tier.replicas() * cpus.applyAsDouble(tier))
                        .sum();
    }

    private boolean holds(ToDoubleFunction<Tier> cpus) {
        Cell cell = Cells.withDuration(limited(cpus), Duration.ofMinutes(10));
        double cost = 1 + 0.075 * Math.sin(driftPhase + 2 * Math.PI * (minutes() + 5) / 30);
        return Today.among(trials)
                .resolve(List.of(goal))
                .get(0)
                .allows(new FluidStack(tiers, cell, CHECK_REPETITION, cost).p99Ms());
    }

    private Cell limited(ToDoubleFunction<Tier> cpus) {
        Cell cell = origin;
        for (Tier tier : tiers) {
            cell = cell.withLimits(tier.name(), Limits.NONE.withCpus(CpuLimit.of(cpus.applyAsDouble(tier))));
        }
        return cell;
    }

    /** Prints a line for each of so many seeds. */
    public static void main(String[] args) {
        IntStream.rangeClosed(1, Integer.parseInt(args[0])).forEach(seed -> {
            StackEvaluation one = random(seed);
            Answer answer = one.run();

            double common = one.commonMultipleTotal();
            System.out.printf(
                    "%d confirmed=%s windows=%d minutes=%.1f holds=%s tight=%s ratio=%.2f bare=%.2f %s %s%n",
                    seed,
                    answer.confirmed(),
                    one.trials.size(),
                    one.minutes(),
                    one.holds(answer, 1),
                    !one.holds(answer, 0.8),
                    answer.value() / common,
                    one.totalWithoutMargin(answer) / common,
                    answer.services().stream()
                            .map(each -> "%s/%.3f".formatted(each.cpus(), each.used()))
                            .toList(),
                    answer.points().stream()
                            .map(each -> (each.confirmation() ? "C" : "") + each.value() + (each.met() ? "+" : "-"))
                            .toList());
        });
    }
}

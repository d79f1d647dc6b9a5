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
    final List<Trial> trials = new ArrayList<>();
    Cell origin;
    Search search;
    Goal goal;

    /** How much dearer the work of the tier "app" gets in each minute since a start. Gitea's did by 5%. */
    double ageing;

    private final double unlimitedMs;

    /** What work costs in each second of an hour. */
    private final double[] machine = new double[3600];

    private int clock;
    private int started;

    /** Today each service has three times its mean use and 0.2 CPUs more. The goal is far above what no limits give. */
    StackEvaluation(List<Tier> tiers, int rate, long seed) {
        this.tiers = tiers;
        drift(new Random(new Random(seed * 7919 + 1).nextLong()));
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
        unlimitedMs = new FluidStack(tiers, limited(tier -> 2), CHECK_REPETITION, 1).p99Ms();
        goal = GoalParser.parse("p99 < " + Math.round(1.5 * unlimitedMs + 30) + "ms");
    }

    /**
     * A proxy, an application and a database, and for every other seed a cache. Half the proxies have a health check. Half
     * the stacks are like Gitea: the database pays for new connections, and the goal is five times what no limits give.
     */
    static StackEvaluation random(long seed) {
        Random random = new Random(new Random(seed).nextLong());
        int rate = 40 + random.nextInt(40);
        double appMs = (200 + 250 * random.nextDouble()) / rate;
        double dbMs = appMs * (0.08 + 0.3 * random.nextDouble());
        boolean pooled = seed % 8 < 4;
        List<Tier> tiers = new ArrayList<>(List.of(
                new Tier("proxy", 1, 0.4, 0.5, seed % 4 < 2 ? 0 : 6),
                new Tier("app", seed % 3 == 0 ? 2 : 1, appMs, appMs * (1 + 2 * random.nextDouble()), 10),
                new Tier(
                        "db",
                        1,
                        dbMs,
                        dbMs * (1 + 4 * random.nextDouble()),
                        15 * random.nextDouble(),
                        pooled ? 2 * dbMs : 0)));
        if (seed % 2 == 0) {
            tiers.add(new Tier("cache", 1, 0.3, 0, 0));
        }
        StackEvaluation stack = new StackEvaluation(tiers, rate, seed);
        if (pooled) {
            stack.goal = GoalParser.parse("p99 < " + Math.round(5 * stack.unlimitedMs) + "ms");
        }
        return stack;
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
            boolean inPlace = step.get().purpose() == Trial.Purpose.SEARCH
                    && trials.get(trials.size() - 1).purpose() == Trial.Purpose.SEARCH;
            clock += inPlace ? 3 : 20;
            started = inPlace ? started : clock;
            FluidStack window =
                    new FluidStack(tiers, step.get().cell(), step.get().repetition(), cost(clock, clock - started));
            clock += (int) step.get().cell().load().duration().toSeconds();
            trials.add(SmallPlans.trial(step.get(), origin.id(), window.measurement()));
        }
        return SearchStrategy.answer(state(), 1000, "docker");
    }

    double minutes() {
        return Measurements.windowNanos(Measurements.valid(trials)) / 60e9;
    }

    /**
     * As measured under Gitea: the cost swings by 15% and back in half an hour, and wanders by 5% from minute to minute and
     * by 10% from second to second.
     */
    private void drift(Random random) {
        double phase = 2 * Math.PI * random.nextDouble();
        double minutes = random.nextGaussian();
        double seconds = random.nextGaussian();
        for (int i = 0; i < machine.length; i++) {
            minutes = 0.98 * minutes + 0.2 * random.nextGaussian();
            seconds = 0.6 * seconds + 0.8 * random.nextGaussian();
            machine[i] = Math.exp(0.075 * Math.sin(phase + 2 * Math.PI * i / 1800) + 0.05 * minutes + 0.1 * seconds);
        }
    }

    private FluidStack.Cost cost(int from, int age) {
        return (tier, second) ->
                machine[from + second] * (tier.name().equals("app") ? 1 + ageing * (age + second) / 60 : 1);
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

    /** Whether the answer's total also meets the goal when it is divided as one multiple of each tier's mean use. */
    boolean commonMultipleHolds(Answer answer) {
        double rate = origin.load().profile().meanRate();
        ToDoubleFunction<Tier> used = tier -> use(tier, rate) * (tier.name().equals("app") ? 1 + 5 * ageing : 1);
        double multiple = answer.value()
                / tiers.stream()
                        .mapToDouble(tier -> tier.replicas() * used.applyAsDouble(tier))
                        .sum();
        return holds(tier -> multiple * used.applyAsDouble(tier));
    }

    private boolean holds(ToDoubleFunction<Tier> cpus) {
        Cell cell = Cells.withDuration(limited(cpus), Duration.ofMinutes(10));
        return Today.among(trials)
                .resolve(List.of(goal))
                .get(0)
                .allows(new FluidStack(tiers, cell, CHECK_REPETITION, cost(clock + 20, 0)).p99Ms());
    }

    private Cell limited(ToDoubleFunction<Tier> cpus) {
        Cell cell = origin;
        for (Tier tier : tiers) {
            cell = cell.withLimits(tier.name(), Limits.NONE.withCpus(CpuLimit.of(cpus.applyAsDouble(tier))));
        }
        return cell;
    }

    /** Prints a line for each seed from the first argument to the second. A third is the ageing. */
    public static void main(String[] args) {
        IntStream.rangeClosed(Integer.parseInt(args[0]), Integer.parseInt(args[1]))
                .forEach(seed -> {
                    StackEvaluation one = random(seed);
                    one.ageing = args.length > 2 ? Double.parseDouble(args[2]) : 0;
                    Answer answer = one.run();
                    System.out.printf(
                            "%d confirmed=%s windows=%d minutes=%.1f holds=%s tight=%s least=%s total=%s %s %s%n",
                            seed,
                            answer.confirmed(),
                            one.trials.size(),
                            one.minutes(),
                            one.holds(answer, 1),
                            !one.holds(answer, 0.8),
                            !one.commonMultipleHolds(answer),
                            answer.value(),
                            answer.services().stream()
                                    .map(each -> "%s/%.3f".formatted(each.cpus(), each.used()))
                                    .toList(),
                            answer.points().stream()
                                    .map(each -> (each.confirmation() ? "C" : "")
                                            + each.value()
                                            + (each.met() ? "+" : "-")
                                            + Math.round(100 * each.latencyMs() / answer.goalMs()))
                                    .toList());
                });
    }
}

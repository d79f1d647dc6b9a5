package dev.throttlelab.analysis;

import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.comparison.GateLook;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Runs whole gates on a simulated shop of four requests, at 100 a second and half its quota. A start is one measurement of
 * 12 s, and the machine's speed, which both sides of a pair share, differs by 10% between pairs.
 *
 * @param startSpread how much a request's cost differs between starts
 * @param stalls the share of starts that the machine stalls for 300 ms
 */
public record GateTrials(double startSpread, double stalls) {
    /** Room for 14 pairs, as the default budget has with warm-ups of 5 s. */
    private static final Duration BUDGET = Duration.ofMinutes(7);

    /** The shares of gates with each verdict, and the median number of pairs. */
    public record Outcome(double regressed, double unchanged, double inconclusive, int medianPairs) {}

    public Outcome gates(double slower, double threshold, int rounds) {
        Random luck = new Random(5);
        List<Verdict> verdicts = new ArrayList<>();
        int[] pairs = new int[rounds];
        for (int round = 0; round < rounds; round++) {
            GateLook look = gate(slower, threshold, round, luck);
            verdicts.add(look.verdict());
            pairs[round] = look.status().pairs();
        }
        Arrays.sort(pairs);
        ToDoubleFunction<Verdict> share = verdict -> (double) Collections.frequency(verdicts, verdict) / rounds;
        return new Outcome(
                share.applyAsDouble(Verdict.REGRESSED),
                share.applyAsDouble(Verdict.UNCHANGED),
                share.applyAsDouble(Verdict.INCONCLUSIVE),
                pairs[rounds / 2]);
    }

    /** The share of plain comparisons of two runs of that shop, each of 3 trials, that find a regression. */
    public double comparisons(double slower, int rounds) {
        Random luck = new Random(6);
        SimulatedQueue shop = shop(1);
        return IntStream.range(0, rounds)
                .map(round -> RunComparator.between(
                                        SyntheticRun.of(shop.trials("all", 3, round, luck))
                                                .build(),
                                        SyntheticRun.of(shop.slowerBy(slower).trials("all", 3, round, luck))
                                                .build(),
                                        RunComparator.DEFAULT_THRESHOLD)
                                .has(Verdict.REGRESSED)
                        ? 1
                        : 0)
                .average()
                .orElseThrow();
    }

    private GateLook gate(double slower, double threshold, int round, Random luck) {
        Manifest manifest = SyntheticRun.of(SyntheticTrial.of("image=old"), SyntheticTrial.of("image=new"))
                .baseline("target.image", "old")
                .gate(threshold, BUDGET)
                .build()
                .manifest();
        List<Trial> trials = new ArrayList<>();
        for (int pair = 0; ; pair++) {
            SimulatedQueue shop = shop(Math.exp(0.1 * luck.nextGaussian()));
            int repetition = Gate.repetition(pair, 0);
            for (String id : List.of("image=old", "image=new")) {
                trials.add(shop.slowerBy(id.equals("image=new") ? slower : 0)
                        .trials(id, 1, (long) round * Gate.MAX_PAIRS + pair, luck)
                        .get(0)
                        .repetition(repetition)
                        .build());
            }
            if (pair + 1 >= Gate.MIN_PAIRS) {
                GateLook look = new GateLook(manifest, trials, "image=new");
                if (look.status().finished()) {
                    return look;
                }
            }
        }
    }

    private SimulatedQueue shop(double machine) {
        return new SimulatedQueue(2.5 * machine, 100, 12, startSpread, SimulatedQueue.SHOP, stalls);
    }
}

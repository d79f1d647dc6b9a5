package dev.throttlelab.analysis;

import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.comparison.GateLook;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Runs whole gates on a simulated shop of four requests, at 100 a second and half its quota. Each start has its own phase
 * of the quota's period. The machine's speed, which both sides of a pair share, differs by 10% between pairs.
 *
 * @param pairNoise the standard deviation of one pair's change in CPU per request, as {@code bench/gate} prints it
 * @param latencyNoise that of a further change in the latencies of each name, which costs no CPU time
 * @param stalls the share of starts that the machine stalls for 300 ms, while their partner runs on
 */
public record GateTrials(double pairNoise, double latencyNoise, double stalls) {
    private static final int WINDOW_SECONDS = 8;
    private static final String NEW = "image=new";

    /** Room for all the pairs that a gate may have. */
    private static final Duration BUDGET = Duration.ofMinutes(10);

    /** The gates of one case, each at its last look. */
    public record Outcome(List<GateLook> gates) {
        public double share(Verdict verdict) {
            return (double) gates.stream()
                            .filter(gate -> gate.verdict() == verdict)
                            .count()
                    / gates.size();
        }

        /** The number of pairs within which this share of the gates ended. */
        public int pairs(double share) {
            return gates.stream()
                    .mapToInt(gate -> gate.status().pairs())
                    .sorted()
                    .toArray()[(int) Math.ceil(share * gates.size()) - 1];
        }
    }

    public Outcome gates(double slower, double threshold, int rounds) {
        Manifest manifest = SyntheticRun.of(SyntheticTrial.of("image=old"), SyntheticTrial.of(NEW))
                .baseline("target.image", "old")
                .gate(threshold, BUDGET)
                .build()
                .manifest();
        return new Outcome(IntStream.range(0, rounds)
                .mapToObj(round -> gate(manifest, slower, round))
                .toList());
    }

    private GateLook gate(Manifest manifest, double slower, int round) {
        Random luck = new Random(new SplittableRandom(round).nextLong());
        List<Trial> trials = new ArrayList<>();
        for (int pair = 0; ; pair++) {
            SimulatedQueue shop = SimulatedQueue.shop(WINDOW_SECONDS, pairNoise / Math.sqrt(2), stalls)
                    .slowerBy(Math.expm1(0.1 * luck.nextGaussian()));
            for (String id : List.of("image=old", NEW)) {
                Map<String, Double> factors = new HashMap<>();
                SimulatedQueue.SHOP.forEach(
                        kind -> factors.put(kind.name(), Math.exp(latencyNoise / Math.sqrt(2) * luck.nextGaussian())));
                trials.add(shop.slowerBy(id.equals(NEW) ? slower : 0)
                        .trial(id, (long) round * Gate.MAX_PAIRS + pair, luck, factors::get)
                        .repetition(Gate.repetition(pair, 0))
                        .build());
            }
            if (pair + 1 >= Gate.MIN_PAIRS) {
                GateLook look = new GateLook(manifest, trials, NEW);
                if (look.status().finished()) {
                    return look;
                }
            }
        }
    }
}

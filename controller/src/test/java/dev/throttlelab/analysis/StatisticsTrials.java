package dev.throttlelab.analysis;

import dev.throttlelab.analysis.cell.CellIntervals;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.history.History;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Tries intervals, comparisons and histories on made-up data whose truth is known. Tests ask for a few rounds; {@code
 * bench/statistics} asks for many, for the tables in the docs. Every round is seeded.
 */
public final class StatisticsTrials {
    private static final int TRIALS = 3;
    private static final int CELLS = 20;

    private StatisticsTrials() {}

    /** The share of cells whose interval holds the true p99, and its median width over that p99. */
    public record Coverage(double share, double width) {}

    /** A cell of so many requests in all. A search's fresh starts have the interval by which it confirms them. */
    public record Sampling(double costMs, int requests, int trials, double trialSpread, boolean freshStarts) {}

    public static Coverage coverage(double load, Sampling cell, int rounds) {
        SimulatedQueue queue = SimulatedQueue.at(load, cell.costMs, cell.requests / cell.trials + 1, cell.trialSpread);
        double truth = queue.trueP99Ms();
        Random luck = new Random(1);
        int covered = 0;
        double[] widths = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            PercentileIntervals.Interval interval = new CellIntervals(
                            queue.trials("all", cell.trials, round, luck).stream()
                                    .map(trial ->
                                            cell.freshStarts ? trial.searching("all", Trial.Purpose.CONFIRM) : trial)
                                    .map(SyntheticTrial::build)
                                    .toList())
                    .p99();
            covered += interval.lowMs() <= truth && truth <= interval.highMs() ? 1 : 0;
            widths[round] = (interval.highMs() - interval.lowMs()) / truth;
        }
        Arrays.sort(widths);
        return new Coverage((double) covered / rounds, widths[rounds / 2]);
    }

    /** The shares of comparisons in which any cell regressed, and in which any p99 did. */
    public record Alarms(double any, double p99) {}

    /** At 6 ms, 50 a second, half a CPU and 3 trials of 10 s, with every cell of the new run so much slower. */
    public static Alarms alarms(int cells, double slower, double trialSpread, int rounds) {
        SimulatedQueue queue = new SimulatedQueue(6, 50, 10, trialSpread);
        Random luck = new Random(2);
        int any = 0;
        int p99 = 0;
        for (int round = 0; round < rounds; round++) {
            List<Comparison.CellVerdict> verdicts = RunComparator.between(
                            run(queue, cells, round, luck),
                            run(queue.slowerBy(slower), cells, round, luck),
                            RunComparator.DEFAULT_THRESHOLD)
                    .cells();
            any += verdicts.stream().anyMatch(cell -> cell.verdict() == Comparison.Verdict.REGRESSED) ? 1 : 0;
            p99 += verdicts.stream().anyMatch(cell -> cell.figures().get(0).verdict() == Comparison.Verdict.REGRESSED)
                    ? 1
                    : 0;
        }
        return new Alarms((double) any / rounds, (double) p99 / rounds);
    }

    /** The share of histories with any mark, when each night keeps this much of the previous night's deviation. */
    public static double marksOfWander(double noise, double correlation, int rounds) {
        Random luck = new Random(4);
        int marked = 0;
        for (int round = 0; round < rounds; round++) {
            double[] deviations = luck.doubles(CELLS)
                    .map(unused -> noise * luck.nextGaussian())
                    .toArray();
            History history = SyntheticHistory.history(60, CELLS, (night, cell) -> {
                deviations[cell] = correlation * deviations[cell]
                        + Math.sqrt(1 - correlation * correlation) * noise * luck.nextGaussian();
                return 100 * Math.exp(deviations[cell]);
            });
            marked += IntStream.range(0, CELLS)
                            .anyMatch(cell ->
                                    !SyntheticHistory.shifts(history, cell).isEmpty())
                    ? 1
                    : 0;
        }
        return (double) marked / rounds;
    }

    private static StoredRun run(SimulatedQueue queue, int cells, long arrivals, Random luck) {
        return SyntheticRun.of(IntStream.range(0, cells)
                        .mapToObj(cell -> queue.trials("threads=" + (cell + 1), TRIALS, arrivals, luck))
                        .flatMap(List::stream)
                        .toList())
                .build();
    }

    /** The shares of histories with a mark within two runs of the true step, and with a mark anywhere else. */
    public record Marks(double atStep, double elsewhere) {}

    /** Of 20 cells over 60 nights, the first steps up at night 40. Every p99 has this much noise. */
    public static Marks marks(double step, double noise, int rounds) {
        Random luck = new Random(3);
        int found = 0;
        int stray = 0;
        for (int round = 0; round < rounds; round++) {
            History history = SyntheticHistory.history(
                    60,
                    CELLS,
                    (night, cell) ->
                            100 * (cell == 0 && night >= 40 ? 1 + step : 1) * Math.exp(noise * luck.nextGaussian()));
            long atStep = step == 0
                    ? 0
                    : SyntheticHistory.shifts(history, 0).stream()
                            .filter(shift -> Math.abs(shift.run() - 40) <= 2)
                            .count();
            found += atStep > 0 ? 1 : 0;
            stray += IntStream.range(0, CELLS)
                                    .map(cell -> SyntheticHistory.shifts(history, cell)
                                            .size())
                                    .sum()
                            > atStep
                    ? 1
                    : 0;
        }
        return new Marks((double) found / rounds, (double) stray / rounds);
    }

    /** The share of comparisons of two runs of the shop, each of 3 trials, that find a regression. */
    public static double alarmsOnMix(double slower, double spread, double stalls, int rounds) {
        Random luck = new Random(6);
        SimulatedQueue shop = SimulatedQueue.shop(12, spread, stalls);
        int alarms = 0;
        for (int round = 0; round < rounds; round++) {
            Comparison comparison = RunComparator.between(
                    SyntheticRun.of(shop.trials("all", 3, round, luck)).build(),
                    SyntheticRun.of(shop.slowerBy(slower).trials("all", 3, round, luck))
                            .build(),
                    RunComparator.DEFAULT_THRESHOLD);
            alarms += comparison.has(Comparison.Verdict.REGRESSED) ? 1 : 0;
        }
        return (double) alarms / rounds;
    }
}

package dev.throttlelab.analysis;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.history.History;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.text.NumberFormats;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Tries intervals, comparisons and histories on made-up data whose truth is known. Tests ask for a few rounds; {@code
 * bench/statistics} runs {@link #main} for the tables in the docs. Every round is seeded.
 */
final class StatisticsTrials {
    private static final int TRIALS = 3;
    private static final int CELLS = 20;

    private StatisticsTrials() {}

    /** The share of cells of 10,000 requests whose interval holds the true p99, and its median width over that p99. */
    record Coverage(double share, double width) {}

    static Coverage coverage(double load, double costMs, int trials, double trialSpread, int rounds) {
        SimulatedQueue queue = SimulatedQueue.at(load, costMs, 10_000 / trials + 1, trialSpread);
        double truth = queue.trueP99Ms();
        Random luck = new Random(1);
        int covered = 0;
        double[] widths = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            PercentileIntervals.Interval interval = TrialLatencies.interval(
                    queue.trials("all", trials, round, luck).stream()
                            .map(SyntheticTrial::build)
                            .toList(),
                    99);
            covered += interval.lowMs() <= truth && truth <= interval.highMs() ? 1 : 0;
            widths[round] = (interval.highMs() - interval.lowMs()) / truth;
        }
        Arrays.sort(widths);
        return new Coverage((double) covered / rounds, widths[rounds / 2]);
    }

    /** The shares of comparisons in which any cell regressed, and in which any p99 did. */
    record Alarms(double any, double p99) {}

    /** At 6 ms, 50 a second, half a CPU and 3 trials of 10 s, with every cell of the new run so much slower. */
    static Alarms alarms(int cells, double slower, double trialSpread, int rounds) {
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

    private static StoredRun run(SimulatedQueue queue, int cells, long arrivals, Random luck) {
        return SyntheticRun.of(IntStream.range(0, cells)
                        .mapToObj(cell -> queue.trials("threads=" + (cell + 1), TRIALS, arrivals, luck))
                        .flatMap(List::stream)
                        .toList())
                .build();
    }

    /** The shares of histories with a mark within two runs of the true step, and with a mark anywhere else. */
    record Marks(double atStep, double elsewhere) {}

    /** Of 20 cells over 60 nights, the first steps up at night 40. Every p99 has this much noise. */
    static Marks marks(double step, double noise, int rounds) {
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

    /** Prints the tables as Markdown; takes the number of rounds for each row. */
    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        row("Quota used", "CPU a request", "Trials", "Cost varies between trials by", "Coverage", "Median width ÷ p99");
        rule(6);
        for (double load : List.of(0.3, 0.5, 0.65, 0.85)) {
            coverageRow(load, 6, 1, 0, rounds);
            coverageRow(load, 6, TRIALS, 0.02, rounds);
            coverageRow(load, 30, TRIALS, 0.02, rounds);
        }
        System.out.println();
        row("Cells", "New run's burn", "Cost varies between trials by", "A cell regressed", "A p99 regressed");
        rule(5);
        for (double spread : List.of(0.02, 0.05)) {
            alarmRow(1, 0, spread, rounds);
            alarmRow(5, 0, spread, rounds);
            alarmRow(1, 0.2, spread, rounds);
        }
        System.out.println();
        row("Noise between nights", "Step", "Marked within 2 runs of it", "Any other mark");
        rule(4);
        for (double noise : List.of(0.03, 0.1)) {
            for (double step : List.of(0.0, 0.2, 0.5)) {
                Marks marks = marks(step, noise, rounds);
                row(
                        NumberFormats.percent(noise),
                        step == 0 ? "none" : "+" + NumberFormats.percent(step),
                        step == 0 ? "" : NumberFormats.percent(marks.atStep),
                        NumberFormats.percent(marks.elsewhere));
            }
        }
    }

    private static void coverageRow(double load, double costMs, int trials, double spread, int rounds) {
        Coverage coverage = coverage(load, costMs, trials, spread, rounds);
        row(
                NumberFormats.percent(load),
                NumberFormats.millis(costMs),
                Integer.toString(trials),
                NumberFormats.percent(spread),
                NumberFormats.percent(coverage.share),
                NumberFormats.percent(coverage.width));
    }

    private static void alarmRow(int cells, double slower, double spread, int rounds) {
        Alarms alarms = alarms(cells, slower, spread, rounds);
        row(
                Integer.toString(cells),
                slower == 0 ? "the same" : "+" + NumberFormats.percent(slower),
                NumberFormats.percent(spread),
                NumberFormats.percent(alarms.any),
                NumberFormats.percent(alarms.p99));
    }

    private static void row(String... cells) {
        System.out.println("| " + String.join(" | ", cells) + " |");
    }

    private static void rule(int columns) {
        System.out.println("|" + "---|".repeat(columns));
    }
}

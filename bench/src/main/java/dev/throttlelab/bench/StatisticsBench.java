package dev.throttlelab.bench;

import static dev.throttlelab.text.NumberFormats.percent;

import dev.throttlelab.analysis.StatisticsTrials;
import dev.throttlelab.text.NumberFormats;
import java.util.List;

/** Prints the simulated tables of {@code docs/statistics.md}, for {@code bench/statistics}. */
final class StatisticsBench {
    private static final String SPREAD = "Cost varies between trials by";

    private StatisticsBench() {}

    /** Takes the number of rounds for each row. */
    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        coverage(rounds);
        alarms(rounds);
        marks(rounds);
    }

    private static void coverage(int rounds) {
        record Row(double costMs, int trials, double spread) {}
        MarkdownTable table =
                new MarkdownTable("Quota used", "CPU per request", "Trials", SPREAD, "Coverage", "Median width ÷ p99");
        for (double load : List.of(0.3, 0.5, 0.65, 0.85)) {
            for (Row row : List.of(new Row(6, 1, 0), new Row(6, 3, 0.02), new Row(30, 3, 0.02))) {
                StatisticsTrials.Coverage coverage =
                        StatisticsTrials.coverage(load, row.costMs, row.trials, row.spread, rounds);
                table.row(
                        percent(load),
                        NumberFormats.millis(row.costMs),
                        row.trials,
                        percent(row.spread),
                        percent(coverage.share()),
                        percent(coverage.width()));
            }
        }
    }

    private static void alarms(int rounds) {
        record Row(int cells, double slower) {}
        MarkdownTable table =
                new MarkdownTable("Cells", "New run's burn", SPREAD, "A cell regressed", "A p99 regressed");
        for (double spread : List.of(0.02, 0.05)) {
            for (Row row : List.of(new Row(1, 0), new Row(5, 0), new Row(1, 0.2))) {
                StatisticsTrials.Alarms alarms = StatisticsTrials.alarms(row.cells, row.slower, spread, rounds);
                table.row(
                        row.cells,
                        row.slower == 0 ? "the same" : "+" + percent(row.slower),
                        percent(spread),
                        percent(alarms.any()),
                        percent(alarms.p99()));
            }
        }
    }

    private static void marks(int rounds) {
        MarkdownTable table =
                new MarkdownTable("Noise between nights", "Step", "Marked within 2 runs of it", "Any other mark");
        for (double noise : List.of(0.03, 0.1)) {
            for (double step : List.of(0.0, 0.2, 0.5)) {
                StatisticsTrials.Marks marks = StatisticsTrials.marks(step, noise, rounds);
                table.row(
                        percent(noise),
                        step == 0 ? "none" : "+" + percent(step),
                        step == 0 ? "" : percent(marks.atStep()),
                        percent(marks.elsewhere()));
            }
        }
    }
}

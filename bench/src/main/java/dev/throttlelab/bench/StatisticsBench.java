package dev.throttlelab.bench;

import static dev.throttlelab.text.NumberFormats.percent;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.GateTrials;
import dev.throttlelab.analysis.StatisticsTrials;
import dev.throttlelab.analysis.StatisticsTrials.Sampling;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.text.NumberFormats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/** Prints the simulated figures behind {@code docs/accuracy.md}, for {@code bench/statistics}. */
final class StatisticsBench {
    private static final String SPREAD = "Cost varies between trials by";

    private static final double LATENCY_NOISE = 0.1;

    private record GateCase(double slower, double threshold) {}

    private StatisticsBench() {}

    /** Takes the number of rounds for each row, and the names of the tables if not all are wanted. */
    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        Map<String, IntConsumer> tables = new LinkedHashMap<>();
        tables.put("coverage", StatisticsBench::coverage);
        tables.put("alarms", StatisticsBench::alarms);
        tables.put("mixes", StatisticsBench::mixes);
        tables.put("gates", each -> gates(each, new GateCase(0, 0.02), new GateCase(0.03, 0.01)));
        tables.put("wide-gates", each -> gates(each, new GateCase(0, 0.05), new GateCase(0.1, 0.05)));
        tables.put("edge-gates", each -> gates(each, new GateCase(0.02, 0.02)));
        tables.put("marks", StatisticsBench::marks);
        tables.put("wander", StatisticsBench::wander);
        List<String> wanted = args.length > 1 ? List.of(args).subList(1, args.length) : List.copyOf(tables.keySet());
        wanted.forEach(name -> requireNonNull(tables.get(name), "the tables are " + tables.keySet())
                .accept(rounds));
    }

    private static void mixes(int rounds) {
        record Machine(double spread, double stalls) {}
        MarkdownTable table = new MarkdownTable("New run's cost", SPREAD, "Trials stalled", "Regressed");
        for (double slower : List.of(0.0, 0.2)) {
            for (Machine machine : List.of(new Machine(0.02, 0), new Machine(0.05, 0), new Machine(0.02, 0.1))) {
                table.row(
                        change(slower),
                        percent(machine.spread),
                        percent(machine.stalls),
                        percent(StatisticsTrials.alarmsOnMix(slower, machine.spread, machine.stalls, rounds)));
            }
        }
    }

    /** Each noise is in points, such as {@code 1.5}. With {@code -stalls} after it, a tenth of the starts stall. */
    private static void gates(int rounds, GateCase... cases) {
        MarkdownTable table = new MarkdownTable(
                "Noise of a pair",
                "New version's cost",
                "Threshold",
                "Regressed",
                "Unchanged",
                "Inconclusive",
                "Pairs, median",
                "Pairs, 9 of 10");
        for (String noise :
                System.getenv().getOrDefault("NOISE", "1,1.5-stalls,1.8").split(",", -1)) {
            GateTrials shop = new GateTrials(
                    Double.parseDouble(noise.replace("-stalls", "")) / 100,
                    LATENCY_NOISE,
                    noise.endsWith("-stalls") ? 0.1 : 0);
            for (GateCase row : cases) {
                GateTrials.Outcome outcome = shop.gates(row.slower, row.threshold, rounds);
                table.row(
                        noise,
                        change(row.slower),
                        percent(row.threshold),
                        percent(outcome.share(Verdict.REGRESSED)),
                        percent(outcome.share(Verdict.UNCHANGED)),
                        percent(outcome.share(Verdict.INCONCLUSIVE)),
                        outcome.pairs(0.5),
                        outcome.pairs(0.9));
            }
        }
    }

    private static void wander(int rounds) {
        MarkdownTable table = new MarkdownTable("Correlation between nights", "Any mark");
        for (double correlation : List.of(0.5, 0.7, 0.9)) {
            table.row(correlation, percent(StatisticsTrials.marksOfWander(0.06, correlation, rounds)));
        }
    }

    private static String change(double slower) {
        return slower == 0 ? "the same" : "+" + percent(slower);
    }

    private static void coverage(int rounds) {
        MarkdownTable table = new MarkdownTable(
                "Quota used", "CPU per request", "Requests", "Trials", SPREAD, "Coverage", "Median width ÷ p99");
        for (double load : List.of(0.3, 0.5, 0.65, 0.75, 0.85, 0.92)) {
            for (Sampling cell : List.of(
                    new Sampling(6, 10_000, 1, 0, false),
                    new Sampling(2, 10_000, 3, 0.02, false),
                    new Sampling(6, 10_000, 3, 0.02, false),
                    new Sampling(30, 10_000, 3, 0.02, false),
                    new Sampling(6, 5_400, 3, 0.02, true))) {
                StatisticsTrials.Coverage coverage = StatisticsTrials.coverage(load, cell, rounds);
                table.row(
                        percent(load),
                        NumberFormats.millis(cell.costMs()),
                        NumberFormats.count(cell.requests()),
                        cell.trials() + (cell.freshStarts() ? " of a search" : ""),
                        percent(cell.trialSpread()),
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
                table.row(row.cells, change(row.slower), percent(spread), percent(alarms.any()), percent(alarms.p99()));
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

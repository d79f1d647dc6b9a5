package dev.throttlelab.bench;

import static dev.throttlelab.bench.MarkdownTable.number;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailClassifier;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.text.NumberFormats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Sets the tail of each cell beside its twin: the same arrivals without a limit. Takes the folders of runs. */
public final class ServicesBench {
    private final MarkdownTable table = new MarkdownTable(
            "Service",
            "CPUs",
            "Quota used",
            "Periods throttled",
            "p99, ms",
            "Cause",
            "Estimate without the limit, ms",
            "Twin's p99, ms",
            "Off by",
            "Agrees");
    private final List<Double> errors = new ArrayList<>();
    private int cells;
    private int agreeing;

    private ServicesBench() {}

    public static void main(String[] folders) {
        ServicesBench bench = new ServicesBench();
        for (String folder : folders) {
            Summary run = RunSummarizer.of(RunFolder.open(Path.of(folder)).load());
            CellSummary twin = run.cells().stream()
                    .filter(cell -> limit(cell).equals("none"))
                    .findFirst()
                    .orElseThrow();
            run.cells().stream().filter(cell -> !cell.equals(twin)).forEach(cell -> bench.add(run.name(), cell, twin));
        }
        List<Double> errors = bench.errors.stream().sorted().toList();
        System.out.printf(
                Locale.ROOT,
                "%nThe cause agrees in %d of %d cells. The estimate is off by %.0f%% in the median, and %.0f%% at worst.%n",
                bench.agreeing,
                bench.cells,
                100 * errors.get(errors.size() / 2),
                100 * errors.get(errors.size() - 1));
    }

    /** A cause agrees when it is the quota exactly if the twin shows that the limit raised p99 by the product's own ratio. */
    private void add(String name, CellSummary cell, CellSummary twin) {
        double p99 = requireNonNull(cell.latencyMs(), cell.reasons().toString()).p99();
        double truth =
                requireNonNull(twin.latencyMs(), twin.reasons().toString()).p99();
        TailSummary tail = requireNonNull(cell.tail());
        CellSummary.Cpu cpu = requireNonNull(cell.cpu());
        double estimate = requireNonNullElse(tail.p99WithoutLimitMs(), Double.POSITIVE_INFINITY);
        boolean agrees = tail.cause() != TailCause.UNKNOWN
                && (tail.cause() == TailCause.QUOTA) == (p99 >= TailClassifier.QUOTA_RATIO * truth);
        cells++;
        agreeing += agrees ? 1 : 0;
        errors.add(Math.abs(estimate / truth - 1));
        table.row(
                name,
                limit(cell),
                NumberFormats.percent(requireNonNull(cpu.quotaUsed())),
                NumberFormats.percent(requireNonNullElse(cpu.throttledShare(), 0.0)),
                number(p99, 1),
                "`" + tail.cause().word() + "`",
                number(estimate, 1),
                number(truth, 1),
                MarkdownTable.off(estimate, truth),
                agrees ? "yes" : "no");
    }

    private static String limit(CellSummary cell) {
        return cell.settings().getOrDefault("limits.cpus", "none");
    }
}

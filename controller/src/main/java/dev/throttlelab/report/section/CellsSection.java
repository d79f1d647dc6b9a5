package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.AT_LEAST;
import static dev.throttlelab.report.document.FigureFormats.PARTIAL;
import static dev.throttlelab.report.document.FigureFormats.number;
import static dev.throttlelab.report.document.FigureFormats.percent;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.cell.CellSummary.Latency;
import dev.throttlelab.analysis.cell.WarningMerger;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Block.Sentences;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The main table of a run, with a key to its signs, and the cells' problems and warnings. */
final class CellsSection {
    private static final int MAX_LAB_FIGURES = 6;

    private CellsSection() {}

    static Block of(RunView run) {
        List<String> warnings = new ArrayList<>(WarningMerger.warnings(run.cells()));
        warnings.removeAll(GoalOutcomes.uncertain(run));
        List<Block> blocks = new ArrayList<>(List.of(table(run)));
        if (run.cells().stream().anyMatch(cell -> cell.status() != Status.VALID && cell.trials() > 0)) {
            blocks.add(
                    new Sentences(
                            Tone.PLAIN,
                            PARTIAL
                                    + " marks a cell that is not valid as a whole: its figures rest on only some of its trials."));
        }
        if (run.latencies().anyMatch(LatencyColumn.MAX::isLowerBound)) {
            blocks.add(
                    new Sentences(
                            Tone.NOTE,
                            AT_LEAST
                                    + " marks a lower bound: it lands on a request that did not succeed, counted as the timeout."));
        }
        if (run.latencies().anyMatch(latency -> (latency.p99Low() == null) != (latency.p99High() == null))) {
            blocks.add(new Sentences(Tone.NOTE, "? marks an end of an interval that the data cannot bound."));
        }
        blocks.add(TailSection.table(run));
        blocks.add(
                new Section("Not measured in full", new Sentences(Tone.PROBLEM, WarningMerger.reasons(run.cells()))));
        blocks.add(new Section("Warnings", new Sentences(Tone.WARNING, warnings)));
        return new Section("cells", run.caption("Cells"), blocks);
    }

    private static Block table(RunView run) {
        boolean judged = run.cells().stream()
                .anyMatch(cell -> cell.status() != Status.VALID || !cell.goals().isEmpty());
        TableBuilder<CellSummary> table = run.cellsWhere(cell -> true);
        (judged ? table : table.htmlOnly()).styledText("result", cell -> result(run, cell));
        for (String name : labFigures(run.labs())) {
            table.htmlOnly()
                    .from(CellSummary::labDetail)
                    .number(name, lab -> lab.figures().get(name));
        }
        TableBuilder<Latency> latency = table.from(CellSummary::latencyMs);
        latency.figure("p50\nms", LatencyColumn.P50::entry).htmlOnly().figure("p90\nms", LatencyColumn.P90::entry);
        latency.figure("p99\nms", LatencyColumn.P99::entry);
        boolean bounded = run.latencies().anyMatch(each -> each.p99High() != null);
        (bounded ? latency : latency.htmlOnly()).figure("p99 95%\ninterval", CellsSection::interval);
        latency.htmlOnly().figure("max\nms", LatencyColumn.MAX::entry);
        table.from(CellSummary::cpu)
                .figure("throttled\nperiods", CellsSection::throttled)
                .number("CPU ms per\nrequest", Cpu::perRequestMs);
        table.from(cell -> cell.lab() == null ? null : cell.cpu()).number("CPU\nms", Cpu::usageMs);
        table.from(CellSummary::requests)
                .share("errors", CellsSection::errorShare)
                .htmlOnly()
                .number("requests", RequestCounts::scheduled);
        return table.build();
    }

    /** The cell's status if it is not valid, and otherwise whether it met its goals. */
    static Entry result(RunView run, CellSummary cell) {
        if (cell.status() != Status.VALID) {
            return Entry.text(cell.status().word(), cell.status() == Status.INCOMPLETE ? "doubt strong" : "bad strong");
        }
        if (cell.goals().isEmpty()) {
            return run.summary().predicted() ? Entry.text("predicted", "doubt") : Entry.text("valid", "quiet");
        }
        return GoalOutcomes.missed(cell) ? Entry.text("missed", "bad missed") : Entry.text("met", "good met");
    }

    static @Nullable Double errorShare(RequestCounts counts) {
        return counts.scheduled() == 0 ? null : counts.errorShare();
    }

    /** Padded so that both the counts and the percentages line up in a terminal. */
    static @Nullable Entry throttled(Cpu cpu) {
        Double share = cpu.throttledShare();
        if (share == null) {
            return null;
        }
        String text = percent(share);
        String counts = cpu.nrThrottled() + "/" + cpu.nrPeriods() + " ".repeat(Math.max(1, 5 - text.length()));
        return Entry.figure(cpu.nrPeriods() == null ? text : counts + text, share);
    }

    private static @Nullable Entry interval(Latency latency) {
        Function<@Nullable Double, String> end = bound -> bound == null ? "?" : number(bound);
        return latency.p99Low() == null && latency.p99High() == null
                ? null
                : Entry.figure(end.apply(latency.p99Low()) + "–" + end.apply(latency.p99High()), latency.p99());
    }

    /** Every headline figure, then as many of the others as fit. */
    private static List<String> labFigures(List<LabResult> labs) {
        List<String> headlines =
                labs.stream().map(LabResult::headline).distinct().toList();
        return Stream.concat(headlines.stream(), labs.stream().flatMap(lab -> lab.figures().keySet().stream()))
                .distinct()
                .limit(Math.max(MAX_LAB_FIGURES, headlines.size()))
                .toList();
    }
}

package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.AT_LEAST;
import static dev.throttlelab.report.document.FigureFormats.MISSING;
import static dev.throttlelab.report.document.FigureFormats.PARTIAL;
import static dev.throttlelab.report.document.FigureFormats.number;
import static dev.throttlelab.report.document.FigureFormats.percent;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.cell.CellSummary.Latency;
import dev.throttlelab.analysis.cell.CostScope;
import dev.throttlelab.analysis.cell.WarningMerger;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The main table of a run, with a key to its signs, and the cells' problems and warnings. */
final class CellsSection {
    private static final int MAX_LAB_FIGURES = 6;

    private CellsSection() {}

    static void write(RunView run, Content out) {
        Content section = out.section("cells", run.caption("Cells"));
        table(run, section);
        DriverSection.write(run, section);
        run.loadedAmongSeveral()
                .ifPresent(name -> section.say(
                        Tone.PLAIN,
                        run.anyCell(cell -> cell.costScope() == CostScope.STACK)
                                ? "CPU per request is that of all services. Throttled periods are those of " + name
                                        + " alone, which takes the load."
                                : "Throttled periods and CPU are those of " + name + " alone, which takes the load."));
        if (run.anyCell(cell -> cell.status() != Status.VALID && cell.trials() > 0)) {
            section.say(Tone.PLAIN, PARTIAL + " marks figures that rest on only some of a cell's trials.");
        }
        if (run.latencies().anyMatch(LatencyColumn.MAX::isLowerBound)) {
            section.say(Tone.NOTE, AT_LEAST + " marks a lower bound: a request that failed counts as the timeout.");
        }
        if (run.summary().predicted()) {
            section.say(Tone.NOTE, PredictedRanges.KEY);
        } else if (run.latencies().anyMatch(latency -> (latency.p99Low() == null) != (latency.p99High() == null))) {
            section.say(Tone.NOTE, "? marks an end of an interval that the data cannot bound.");
        }
        TailSection.table(run, section);
        List<String> warnings = new ArrayList<>(WarningMerger.warnings(run.cells()));
        warnings.removeAll(GoalOutcomes.uncertain(run));
        section.section("Not measured in full").say(Tone.PROBLEM, WarningMerger.reasons(run.cells()));
        section.section("Warnings").say(Tone.WARNING, warnings);
    }

    private static void table(RunView run, Content out) {
        TableBuilder<CellSummary> table = run.cellTable(out, cell -> true);
        boolean judged = run.anyCell(
                cell -> cell.status() != Status.VALID || !cell.goals().isEmpty());
        (judged ? table : table.htmlOnly()).styledText("result", cell -> result(run, cell));
        TableBuilder<Map<String, Double>> lab =
                table.htmlOnly().from(CellSummary::labDetail).from(LabResult::figures);
        labFigures(run.labs()).forEach(name -> lab.number(name, figures -> figures.get(name)));
        TableBuilder<Latency> latency = table.from(CellSummary::latencyMs);
        latency.figure("p50\nms", LatencyColumn.P50::entry).htmlOnly().figure("p90\nms", LatencyColumn.P90::entry);
        latency.figure("p99\nms", LatencyColumn.P99::entry);
        boolean bounded = run.latencies().anyMatch(each -> each.p99High() != null);
        if (run.summary().predicted()) {
            table.from(CellSummary::prediction)
                    .from(CellSummary.Prediction::latencyMs)
                    .figure("p99\nrange", PredictedRanges::entry);
        } else {
            (bounded ? latency : latency.htmlOnly()).figure("p99 95%\ninterval", CellsSection::interval);
        }
        latency.htmlOnly().figure("max\nms", LatencyColumn.MAX::entry);
        TailSection.causeColumn(table.from(CellSummary::tail));
        table.from(CellSummary::cpu)
                .figure("throttled\nperiods", CellsSection::throttled)
                .number("CPU ms\nper req", Cpu::perRequestMs);
        table.from(cell -> cell.lab() == null ? null : cell.cpu()).number("CPU\nms", Cpu::usageMs);
        TableBuilder<RequestCounts> requests = table.from(CellSummary::requests);
        requests.share("errors", CellsSection::errorShare).htmlOnly().number("requests", RequestCounts::scheduled);
    }

    /** The cell's status if it is not valid, and otherwise whether it met its goals. */
    static Entry result(RunView run, CellSummary cell) {
        if (cell.status() != Status.VALID) {
            return Entry.text(cell.status().word(), cell.status() == Status.INCOMPLETE ? "doubt strong" : "bad strong");
        }
        if (cell.goals().isEmpty()) {
            return run.summary().predicted() ? Entry.text("predicted", "doubt") : Entry.text("valid", "quiet");
        }
        String doubt = cell.goalsEstablished() ? "" : ", " + GoalOutcomes.NOT_ESTABLISHED;
        return cell.metGoals()
                ? Entry.text("met" + doubt, doubt.isEmpty() ? "good met" : "doubt met")
                : Entry.text("missed" + doubt, "bad missed");
    }

    static @Nullable Double errorShare(RequestCounts counts) {
        return counts.scheduled() == 0 ? null : counts.errorShare();
    }

    /** Padded so that both the counts and the percentages line up in a terminal. */
    static @Nullable Entry throttled(Cpu cpu) {
        Double share = cpu.throttledShare();
        String counts = cpu.nrPeriods() == null ? "" : cpu.nrThrottled() + "/" + cpu.nrPeriods() + " ";
        return share == null ? null : Entry.figure(counts + "%4s".formatted(percent(share)), share);
    }

    private static @Nullable Entry interval(Latency latency) {
        String ends = number(latency.p99Low()) + "–" + number(latency.p99High());
        boolean unknown = latency.p99Low() == null && latency.p99High() == null;
        return unknown ? null : Entry.figure(ends.replace(MISSING, "?"), latency.p99());
    }

    /** Every headline figure, then as many of the others as fit. */
    private static Stream<String> labFigures(List<LabResult> labs) {
        List<String> headlines =
                labs.stream().map(LabResult::headline).distinct().toList();
        return Stream.concat(headlines.stream(), labs.stream().flatMap(lab -> lab.figures().keySet().stream()))
                .distinct()
                .limit(Math.max(MAX_LAB_FIGURES, headlines.size()));
    }
}

package dev.throttlelab.report.section;

import static dev.throttlelab.stats.Aggregates.mapNotNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.cell.CellSummary.Prediction;
import dev.throttlelab.analysis.findings.ModelFindings;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ModelCode;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.TableBuilder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The model's figures beside the measured ones, with its error. A cell that has none says why. */
final class ModelSection {
    /** Each service of a run has an error of its own. JSON has them all. */
    private static final int MAX_ERRORS_STATED = 3;

    private ModelSection() {}

    static void write(RunView run, Content out) {
        Map<String, Diagnostic> omitted = run.summary().notPredicted();
        if (run.summary().predicted()) {
            return;
        }
        if (!run.anyCell(cell -> cell.prediction() != null)) {
            if (omitted.values().stream()
                    .anyMatch(reason -> ModelFindings.note(reason).code() == ModelCode.MODEL_MISFIT)) {
                out.section("model", "Measured and predicted")
                        .say(Tone.PLAIN, "The model does not fit this run, so none of its figures are given.");
            }
            return;
        }
        Content section = out.section("model", "Measured and predicted");
        TableBuilder<CellSummary> table = run.cellTable(section, cell -> true);
        TableBuilder<Prediction> model = table.from(CellSummary::prediction);
        table.htmlOnly().from(CellSummary::latencyMs).figure("measured\np50 ms", LatencyColumn.P50::entry);
        model.htmlOnly().number("predicted\np50 ms", Prediction::p50Ms);
        table.from(CellSummary::latencyMs).figure("measured\np99 ms", LatencyColumn.P99::entry);
        model.number("predicted\np99 ms", Prediction::p99Ms);
        model.from(Prediction::latencyMs).figure("its\nrange", PredictedRanges::entry);
        table.from(CellSummary::cpu).share("measured\nthrottled", Cpu::throttledShare);
        model.share("predicted\nthrottled", Prediction::throttledShare);
        table.from(cell -> omitted.get(cell.id()))
                .text("note", reason -> ModelFindings.note(reason).message());
        section.say(Tone.PLAIN, errors(run));
        if (run.anyCell(cell -> cell.prediction() != null && cell.prediction().latencyMs() != null)) {
            section.say(Tone.NOTE, PredictedRanges.KEY);
        }
    }

    /** The largest first. */
    private static List<String> errors(RunView run) {
        return mapNotNull(run.cells(), CellSummary::prediction).stream()
                .sorted(Comparator.comparingDouble(
                        model -> model.error() == null ? 0 : -Math.abs(Math.log1p(model.error()))))
                .map(model ->
                        ModelFindings.error(model.error(), model.heldOut()).message())
                .distinct()
                .limit(MAX_ERRORS_STATED)
                .toList();
    }
}

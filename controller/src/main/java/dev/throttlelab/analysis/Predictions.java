package dev.throttlelab.analysis;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.findings.ModelFindings;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ModelCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The parts of a summary that need simulations. A run stores them when it ends.
 *
 * @param cells the model's figures, by cell id
 * @param omitted for each other cell, why it has none
 * @param answers one for each search of the run
 */
public record Predictions(
        Map<String, CellSummary.Prediction> cells, Map<String, Diagnostic> omitted, List<Answer> answers) {
    public static final Predictions NONE = new Predictions(Map.of(), Map.of(), List.of());

    /** Without the figures that do not fit what these cells measured. */
    Predictions fitting(List<CellSummary> measured) {
        Map<String, CellSummary.Prediction> kept = new TreeMap<>(cells);
        Map<String, Diagnostic> reasons = new TreeMap<>(omitted);
        measured.forEach(cell -> ModelFindings.misfit(cell).ifPresent(reason -> {
            kept.remove(cell.id());
            reasons.put(cell.id(), reason);
        }));
        if (answers.isEmpty()) {
            return new Predictions(kept, reasons, answers);
        }
        // A stored search may have figures for its cells beside those in its answers. They only tell whether the model
        // fits.
        kept.keySet().forEach(id -> reasons.put(id, ModelCode.UNPREDICTED_SEARCH.with()));
        return new Predictions(
                Map.of(),
                reasons,
                kept.size() == cells.size()
                        ? answers
                        : answers.stream().map(Answer::withoutModel).toList());
    }

    public static Predictions in(Summary summary) {
        Map<String, CellSummary.Prediction> cells = new LinkedHashMap<>();
        summary.cells().stream()
                .filter(cell -> cell.prediction() != null)
                .forEach(cell -> cells.put(cell.id(), cell.prediction()));
        return new Predictions(cells, summary.notPredicted(), summary.answers());
    }
}

package dev.throttlelab.analysis;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.diagnostic.Diagnostic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a summary that need simulations. A run stores them when it ends.
 *
 * @param cells the model's figures, by cell id
 * @param omitted for each other cell, why it has none; null in runs from before this was stored
 * @param answers one for each search of the run
 */
public record Predictions(
        Map<String, CellSummary.Prediction> cells, @Nullable Map<String, Diagnostic> omitted, List<Answer> answers) {
    public static final Predictions NONE = new Predictions(Map.of(), Map.of(), List.of());

    public static Predictions in(Summary summary) {
        Map<String, CellSummary.Prediction> cells = new LinkedHashMap<>();
        summary.cells().stream()
                .filter(cell -> cell.prediction() != null)
                .forEach(cell -> cells.put(cell.id(), cell.prediction()));
        return new Predictions(cells, summary.notPredicted(), summary.answers());
    }
}

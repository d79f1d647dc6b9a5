package dev.throttlelab.analysis;

import dev.throttlelab.analysis.cell.CellSummary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The parts of a summary that need simulations. A run stores them when it ends.
 *
 * @param cells the model's figures, by cell id
 * @param answers one for each search of the run
 */
public record Predictions(Map<String, CellSummary.Prediction> cells, List<Answer> answers) {
    public static final Predictions NONE = new Predictions(Map.of(), List.of());

    public static Predictions in(Summary summary) {
        Map<String, CellSummary.Prediction> cells = new LinkedHashMap<>();
        summary.cells().stream()
                .filter(cell -> cell.prediction() != null)
                .forEach(cell -> cells.put(cell.id(), cell.prediction()));
        return new Predictions(cells, summary.answers());
    }
}

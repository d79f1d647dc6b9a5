package dev.throttlelab.analysis;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.store.result.Status;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run's figures, as {@code report --format json} prints them.
 *
 * @param predicted true when every figure comes from the model and nothing was measured
 * @param findings plain sentences about the whole run, the most important first
 * @param comparison the verdicts of a plan's {@code baseline}
 */
public record Summary(
        int format,
        String name,
        String runtime,
        boolean predicted,
        String startedAt,
        String command,
        Map<String, String> environment,
        Map<String, String> labels,
        List<String> axes,
        List<String> findings,
        List<String> warnings,
        List<CellSummary> cells,
        List<Answer> answers,
        @Nullable Comparison comparison) {
    /** Whether a cell is whole and some request succeeded. A search may overload one of the values that it tries. */
    public boolean couldMeasure(CellSummary cell) {
        return cell.status() == Status.VALID
                && !(answers.isEmpty()
                        ? cell.nothingSucceeded()
                        : cells.stream().allMatch(CellSummary::nothingSucceeded));
    }

    /** Whether a search found what it was asked for. A prediction has nothing to confirm. */
    public boolean accepts(Answer answer) {
        return answer.value() != null && (predicted || answer.confirmed());
    }
}

package dev.throttlelab.prediction;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Summaries with the parts that this package changes. */
final class SummaryCopies {
    private SummaryCopies() {}

    static Summary of(
            Summary summary,
            boolean predicted,
            List<String> findings,
            List<String> warnings,
            List<CellSummary> cells,
            List<Answer> answers) {
        return new Summary(
                summary.format(),
                summary.name(),
                summary.runtime(),
                predicted || summary.predicted(),
                summary.startedAt(),
                summary.command(),
                summary.environment(),
                summary.labels(),
                summary.axes(),
                List.copyOf(findings),
                List.copyOf(warnings),
                cells,
                answers,
                summary.comparison());
    }

    static CellSummary withPrediction(CellSummary cell, CellSummary.@Nullable Prediction prediction) {
        return of(cell, cell.byRequest(), cell.driver(), prediction);
    }

    /** The model has no driver, and treats all named requests alike. */
    static CellSummary simulated(CellSummary cell) {
        return of(cell, List.of(), null, null);
    }

    /** An answer that no one can take for a measured one, even where it is quoted alone. */
    static Answer simulated(Answer answer) {
        List<String> explanation = answer.explanation().stream()
                .map(sentence -> "In the model: " + sentence)
                .toList();
        return new Answer(
                answer.params(),
                answer.dimension(),
                answer.value(),
                answer.nearestMiss(),
                answer.trials(),
                false,
                0,
                explanation,
                answer.advice(),
                answer.points(),
                answer.curve(),
                answer.percentile(),
                answer.goalMs());
    }

    private static CellSummary of(
            CellSummary cell,
            List<CellSummary.NamedRequest> byRequest,
            CellSummary.@Nullable Driver driver,
            CellSummary.@Nullable Prediction prediction) {
        return new CellSummary(
                cell.id(),
                cell.params(),
                cell.settings(),
                cell.status(),
                cell.reasons(),
                cell.warnings(),
                cell.trials(),
                cell.requests(),
                cell.rate(),
                cell.latencyMs(),
                cell.okLatencyMs(),
                cell.failures(),
                byRequest,
                driver,
                cell.cpu(),
                cell.replicas(),
                cell.tail(),
                cell.startup(),
                cell.peakMemoryBytes(),
                cell.threads(),
                cell.nodes(),
                cell.goals(),
                cell.lab(),
                cell.labDetail(),
                prediction);
    }
}

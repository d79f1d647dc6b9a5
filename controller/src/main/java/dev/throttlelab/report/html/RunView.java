package dev.throttlelab.report.html;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A run as its page's sections see it: the summary, with each cell's trials and anchor at hand. */
final class RunView {
    private final Summary summary;
    private final Map<String, List<Trial>> trials;
    private final Map<String, String> anchors = new HashMap<>();

    RunView(Summary summary, StoredRun run) {
        this.summary = summary;
        this.trials = run.trials().stream()
                .collect(Collectors.groupingBy(trial -> trial.cell().id()));
        summary.cells().forEach(cell -> anchors.put(cell.id(), "cell-" + (anchors.size() + 1)));
    }

    Summary summary() {
        return summary;
    }

    List<CellSummary> cells() {
        return summary.cells();
    }

    /** Every attempt, valid or not. */
    List<Trial> trials(CellSummary cell) {
        return trials.getOrDefault(cell.id(), List.of());
    }

    String anchor(CellSummary cell) {
        return requireNonNull(anchors.get(cell.id()));
    }

    /** The cell's id, signed when its figures rest on fewer trials than were planned. */
    static String signedId(CellSummary cell) {
        return cell.status() == Status.VALID ? cell.id() : cell.id() + " " + FigureFormats.PARTIAL;
    }

    /** A chart's caption, which must say that it is predicted even when the chart is cut out of its page. */
    String caption(String text) {
        return summary.predicted() ? text + " (predicted)" : text;
    }

    HtmlTable.Entry status(CellSummary cell) {
        return switch (cell.status()) {
            case VALID ->
                summary.predicted()
                        ? HtmlTable.Entry.words("predicted", "doubt")
                        : HtmlTable.Entry.words("valid", "quiet");
            case INCOMPLETE -> HtmlTable.Entry.words("incomplete", "doubt strong");
            case INVALID, FAILED -> HtmlTable.Entry.words(cell.status().word(), "bad strong");
        };
    }

    List<Goal> goals() {
        return cells().stream()
                .flatMap(cell -> cell.goals().stream())
                .map(CellSummary.GoalResult::goal)
                .distinct()
                .map(GoalParser::parse)
                .toList();
    }
}

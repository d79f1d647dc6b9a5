package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.PARTIAL;
import static dev.throttlelab.stats.Aggregates.groupBy;
import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Ranking;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A run as its sections see it: the summary, with each cell's trials and anchor. */
final class RunView {
    private final Summary summary;
    private final String rateUnit;
    private final Map<String, List<Trial>> trials;
    private final Map<String, String> anchors = new HashMap<>();

    RunView(Summary summary, StoredRun run) {
        this.summary = summary;
        this.rateUnit = Journey.rateUnit(run.manifest().cells().stream()
                .flatMap(cell -> cell.load().journeys().stream())
                .toList());
        this.trials = groupBy(run.trials(), trial -> trial.cell().id());
        summary.cells().forEach(cell -> anchors.put(cell.id(), "cell-" + (anchors.size() + 1)));
    }

    Summary summary() {
        return summary;
    }

    /** What the plan's rate counts. */
    String rateUnit() {
        return rateUnit;
    }

    List<CellSummary> cells() {
        return summary.cells();
    }

    boolean anyCell(Predicate<CellSummary> test) {
        return cells().stream().anyMatch(test);
    }

    /** The service whose counters a cell's own figures are, if the run sampled others too. */
    Optional<String> loadedAmongSeveral() {
        List<String> names = cells().stream()
                .filter(cell -> cell.services().size() > 1)
                .map(cell -> cell.services().get(0).name())
                .distinct()
                .toList();
        return names.isEmpty() ? Optional.empty() : Optional.of(String.join(" or ", names));
    }

    boolean isSearch() {
        return !summary.answers().isEmpty();
    }

    /** The cell at a search's answer: that of the best combination, if there are several. */
    Optional<CellSummary> chosen() {
        return Stream.concat(Ranking.of(summary.answers()).stream().map(Ranking::best), summary.answers().stream())
                .flatMap(answer -> cellAt(answer).stream())
                .findFirst();
    }

    /** A value that was confirmed in longer windows has two cells, and the answer rests on the longer. */
    private Optional<CellSummary> cellAt(Answer answer) {
        return cells().stream()
                .filter(cell -> isAt(answer, cell))
                .max(Comparator.comparingLong(
                        cell -> cell.requests() == null ? 0 : cell.requests().scheduled()));
    }

    private static boolean isAt(Answer answer, CellSummary cell) {
        if (!answer.services().isEmpty()) {
            return cell.params().entrySet().containsAll(answer.params().entrySet())
                    && answer.services().stream()
                            .allMatch(service -> service.kept()
                                    || (cell.params().get(Search.keyOf(service.name())) instanceof Number cpus
                                            && Objects.equals(service.cpus(), cpus.doubleValue())));
        }
        String key = Search.Dimension.valueOf(answer.dimension().toUpperCase(Locale.ROOT))
                .key();
        return cell.params().get(key) instanceof Number value
                && Objects.equals(answer.value(), value.doubleValue())
                && cell.params().entrySet().containsAll(answer.params().entrySet());
    }

    List<LabResult> labs() {
        return mapNotNull(cells(), CellSummary::labDetail);
    }

    List<Goal> goals() {
        return cells().stream()
                .flatMap(cell -> cell.goals().stream())
                .map(CellSummary.GoalResult::goal)
                .distinct()
                .map(GoalParser::parse)
                .toList();
    }

    Stream<CellSummary.Latency> latencies() {
        return cells().stream().map(CellSummary::latencyMs).filter(Objects::nonNull);
    }

    /** Every attempt, valid or not. */
    List<Trial> trials(CellSummary cell) {
        return trials.getOrDefault(cell.id(), List.of());
    }

    String anchor(CellSummary cell) {
        return requireNonNull(anchors.get(cell.id()));
    }

    /** A chart must say that it is predicted even when it is cut out of its page. */
    String caption(String text) {
        return summary.predicted() ? text + " (predicted)" : text;
    }

    /** Adds a table with a row for each item of each cell. Its first column names the cell. */
    <T> TableBuilder<T> table(Content out, Function<CellSummary, List<T>> items) {
        record CellItem<I>(CellSummary cell, I item) {}
        List<CellItem<T>> rows = new ArrayList<>();
        cells().forEach(cell -> items.apply(cell).forEach(item -> rows.add(new CellItem<>(cell, item))));
        return out.table(rows)
                .partialWhere(row -> row.cell().status() != Status.VALID)
                .styledText("cell", row -> new Entry(row.cell().id(), "name", null, anchor(row.cell())))
                .from(CellItem::item);
    }

    /** Adds a table with a row for each cell that passes the test. */
    TableBuilder<CellSummary> cellTable(Content out, Predicate<CellSummary> shown) {
        return table(out, cell -> shown.test(cell) ? List.of(cell) : List.<CellSummary>of());
    }

    /** The cell's id, marked when its figures rest on fewer trials than were planned. */
    static String markedId(CellSummary cell) {
        return cell.status() == Status.VALID ? cell.id() : cell.id() + " " + PARTIAL;
    }
}

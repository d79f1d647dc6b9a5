package dev.throttlelab.report.html;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.WarningMerger;
import dev.throttlelab.report.html.HtmlBlock.Prose;
import dev.throttlelab.report.html.HtmlBlock.Section;
import dev.throttlelab.report.html.HtmlBlock.Voice;
import dev.throttlelab.report.html.HtmlTable.Column;
import dev.throttlelab.report.html.HtmlTable.Entry;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of a run's cells, with a key to its signs, and the cells' reasons and warnings. */
final class CellTable {
    private static final int LAB_FIGURES = 6;
    private static final int MAX_REMARKS = 8;
    private static final CellMetric CPU_A_REQUEST = CellMetric.plain(
            "CPU", "ms", cell -> cell.cpu() == null ? null : cell.cpu().perRequestMs());
    private static final CellMetric FROZEN_TAIL = CellMetric.plain(
            "Frozen",
            "%",
            cell -> cell.tail() == null
                    ? null
                    : FigureFormats.hundredfold(cell.tail().frozenShare()));
    private static final CellMetric REQUESTS = CellMetric.plain(
            "Requests",
            "",
            cell -> cell.requests() == null ? null : (double) cell.requests().scheduled());
    private static final CellMetric ERRORS = CellMetric.plain("Errors", "%", CellTable::errorPercent);

    private CellTable() {}

    static Section of(RunView run) {
        List<CellSummary> cells = run.cells();
        List<Column<CellSummary>> columns = new ArrayList<>();
        columns.add(Column.words("Cell", cell -> Entry.link(cell.id(), run.anchor(cell))));
        columns.add(Column.words("Status", cell -> run.status(cell).over(warningCount(cell))));
        if (cells.stream().anyMatch(cell -> !cell.goals().isEmpty())) {
            columns.add(Column.words("Goals", CellTable::goals));
        }
        BiConsumer<CellMetric, HtmlTable.Heading> add = (gauge, heading) -> {
            if (gauge.readsAny(cells)) {
                columns.add(new Column<>(heading, cell -> entry(gauge, cell)));
            }
        };
        for (String figure : labFigures(cells)) {
            add.accept(CellMetric.lab(figure), new HtmlTable.Heading(figure, null, true));
        }
        // What a narrow window has room for comes first.
        add.accept(CellMetric.P99, new HtmlTable.Heading("p99", "ms", true));
        add.accept(CellMetric.THROTTLED, new HtmlTable.Heading("Throttled", "of periods", true));
        add.accept(FROZEN_TAIL, new HtmlTable.Heading("Frozen", "of slowest 1%", true));
        for (CellMetric gauge : List.of(CellMetric.P50, CellMetric.P90, CellMetric.MAX)) {
            add.accept(gauge, new HtmlTable.Heading(gauge.name(), "ms", true));
        }
        add.accept(CPU_A_REQUEST, new HtmlTable.Heading("CPU", "ms a request", true));
        add.accept(REQUESTS, new HtmlTable.Heading("Requests", "scheduled", true));
        add.accept(ERRORS, new HtmlTable.Heading("Errors", "of requests", true));
        return new Section(
                "cells",
                run.caption("Cells"),
                List.of(
                        HtmlTable.of(cells, columns),
                        new Prose(Voice.ASIDE, key(cells)),
                        new Prose(Voice.PROBLEMS, few(WarningMerger.reasons(cells))),
                        new Prose(Voice.WARNINGS, few(WarningMerger.warnings(cells)))));
    }

    /** Every headline, then the first of the other figures; a cell's own part has them all. */
    private static Set<String> labFigures(List<CellSummary> cells) {
        List<LabResult> labs = cells.stream()
                .map(CellSummary::labDetail)
                .filter(Objects::nonNull)
                .toList();
        Set<String> figures =
                labs.stream().map(LabResult::headline).collect(Collectors.toCollection(LinkedHashSet::new));
        for (LabResult lab : labs) {
            lab.figures().keySet().stream()
                    .takeWhile(figure -> figures.size() < LAB_FIGURES)
                    .forEachOrdered(figures::add);
        }
        return figures;
    }

    private static Entry entry(CellMetric gauge, CellSummary cell) {
        CellMetric.Reading reading = gauge.read(cell);
        if (reading == null) {
            return Entry.figure(null);
        }
        String unit = gauge.unit().equals("%") ? "%" : "";
        List<String> details = new ArrayList<>();
        Drawing.Interval interval = reading.interval();
        if (interval != null) {
            details.add(end(interval.low()) + " to " + end(interval.high()));
        }
        if (reading.expected() != null) {
            details.add(gauge.expected() + " " + FigureFormats.amount(reading.expected(), unit));
        }
        Entry entry = Entry.figure(reading.text(unit), reading.value()).over(details);
        if (reading.partial()) {
            return entry.styled("partial");
        }
        return gauge.equals(CellMetric.P99) ? entry.styled("strong") : entry;
    }

    private static String end(@Nullable Double bound) {
        return bound == null ? "?" : FigureFormats.number(bound);
    }

    private static Entry goals(CellSummary cell) {
        List<String> missed = cell.goals().stream()
                .filter(goal -> !goal.met())
                .map(CellSummary.GoalResult::goal)
                .toList();
        if (cell.goals().stream().allMatch(goal -> goal.value() == null)) {
            return Entry.words("not measured", "doubt");
        }
        if (cell.status() != Status.VALID) {
            return Entry.words((missed.isEmpty() ? "met " : "not met ") + FigureFormats.PARTIAL, "doubt partial")
                    .over(missed);
        }
        return missed.isEmpty()
                ? Entry.words("✓ met", "good")
                : Entry.words("✕ missed", "bad").over(missed);
    }

    private static @Nullable Double errorPercent(CellSummary cell) {
        RequestCounts counts = cell.requests();
        return counts == null || counts.scheduled() == 0 ? null : 100 * counts.errorShare();
    }

    private static List<String> warningCount(CellSummary cell) {
        return cell.warnings().isEmpty()
                ? List.of()
                : List.of(NumberFormats.count(cell.warnings().size(), "warning"));
    }

    private static List<String> few(List<String> remarks) {
        List<String> lines = remarks.stream()
                .map(remark -> remark.lines().findFirst().orElse(""))
                .toList();
        if (lines.size() <= MAX_REMARKS) {
            return lines;
        }
        String rest = "And " + (lines.size() - MAX_REMARKS) + " more; each cell's are under its name below.";
        return Stream.concat(lines.stream().limit(MAX_REMARKS), Stream.of(rest)).toList();
    }

    private static List<String> key(List<CellSummary> cells) {
        List<CellMetric.Reading> tails = cells.stream()
                .map(CellMetric.P99::read)
                .filter(Objects::nonNull)
                .toList();
        List<Drawing.Interval> intervals = tails.stream()
                .map(CellMetric.Reading::interval)
                .filter(Objects::nonNull)
                .toList();
        List<String> key = new ArrayList<>();
        if (!intervals.isEmpty()) {
            boolean open = intervals.stream().anyMatch(interval -> interval.low() == null || interval.high() == null);
            key.add("Under p99 is its 95% interval" + (open ? ", with ? for an end that the data cannot bound." : "."));
        }
        if (FROZEN_TAIL.readsAny(cells)) {
            key.add(
                    "Frozen is the part of the slowest requests' latency in which the quota kept the target off the CPU.");
        }
        if (cells.stream().map(CellMetric.MAX::read).anyMatch(reading -> reading != null && reading.lowerBound())) {
            key.add(FigureFormats.AT_LEAST
                    + " marks a lower bound: it lands on a request that did not succeed, counted as the timeout.");
        }
        if (cells.stream().anyMatch(cell -> cell.status() != Status.VALID && cell.trials() > 0)) {
            key.add(FigureFormats.PARTIAL
                    + " marks a cell that is not valid as a whole: its figures rest on only some of its trials.");
        }
        return key;
    }
}

package dev.throttlelab.report.html;

import dev.throttlelab.analysis.CellSummary;
import dev.throttlelab.analysis.Numerals;
import dev.throttlelab.analysis.Remarks;
import dev.throttlelab.report.html.Block.Prose;
import dev.throttlelab.report.html.Block.Section;
import dev.throttlelab.report.html.Block.Voice;
import dev.throttlelab.report.html.Table.Column;
import dev.throttlelab.report.html.Table.Entry;
import dev.throttlelab.result.Counts;
import dev.throttlelab.result.LabResult;
import dev.throttlelab.result.Status;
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
    private static final int MOST_REMARKS = 8;
    private static final Gauge CPU_A_REQUEST = Gauge.plain(
            "CPU", "ms", cell -> cell.cpu() == null ? null : cell.cpu().perRequestMs());
    private static final Gauge FROZEN_TAIL = Gauge.plain(
            "Frozen",
            "%",
            cell -> cell.tail() == null ? null : Figures.hundredfold(cell.tail().frozenShare()));
    private static final Gauge REQUESTS = Gauge.plain(
            "Requests",
            "",
            cell -> cell.requests() == null ? null : (double) cell.requests().scheduled());
    private static final Gauge ERRORS = Gauge.plain("Errors", "%", CellTable::errorPercent);

    private CellTable() {}

    static Section of(RunView run) {
        List<CellSummary> cells = run.cells();
        List<Column<CellSummary>> columns = new ArrayList<>();
        columns.add(Column.words("Cell", cell -> Entry.link(cell.id(), run.anchor(cell))));
        columns.add(Column.words("Status", cell -> run.status(cell).over(warningCount(cell))));
        if (cells.stream().anyMatch(cell -> !cell.goals().isEmpty())) {
            columns.add(Column.words("Goals", CellTable::goals));
        }
        BiConsumer<Gauge, Table.Heading> add = (gauge, heading) -> {
            if (gauge.readsAny(cells)) {
                columns.add(new Column<>(heading, cell -> entry(gauge, cell)));
            }
        };
        for (String figure : labFigures(cells)) {
            add.accept(Gauge.lab(figure), new Table.Heading(figure, null, true));
        }
        // What a narrow window has room for comes first.
        add.accept(Gauge.P99, new Table.Heading("p99", "ms", true));
        add.accept(Gauge.THROTTLED, new Table.Heading("Throttled", "of periods", true));
        add.accept(FROZEN_TAIL, new Table.Heading("Frozen", "of slowest 1%", true));
        for (Gauge gauge : List.of(Gauge.P50, Gauge.P90, Gauge.MAX)) {
            add.accept(gauge, new Table.Heading(gauge.name(), "ms", true));
        }
        add.accept(CPU_A_REQUEST, new Table.Heading("CPU", "ms a request", true));
        add.accept(REQUESTS, new Table.Heading("Requests", "scheduled", true));
        add.accept(ERRORS, new Table.Heading("Errors", "of requests", true));
        return new Section(
                "cells",
                run.caption("Cells"),
                List.of(
                        Table.of(cells, columns),
                        new Prose(Voice.ASIDE, key(cells)),
                        new Prose(Voice.PROBLEMS, few(Remarks.reasons(cells))),
                        new Prose(Voice.WARNINGS, few(Remarks.warnings(cells)))));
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

    private static Entry entry(Gauge gauge, CellSummary cell) {
        Gauge.Reading reading = gauge.read(cell);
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
            details.add(gauge.expected() + " " + Figures.amount(reading.expected(), unit));
        }
        Entry entry = Entry.figure(reading.text(unit), reading.value()).over(details);
        if (reading.partial()) {
            return entry.styled("partial");
        }
        return gauge.equals(Gauge.P99) ? entry.styled("strong") : entry;
    }

    private static String end(@Nullable Double bound) {
        return bound == null ? "?" : Figures.number(bound);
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
            return Entry.words((missed.isEmpty() ? "met " : "not met ") + Figures.PARTIAL, "doubt partial")
                    .over(missed);
        }
        return missed.isEmpty()
                ? Entry.words("✓ met", "good")
                : Entry.words("✕ missed", "bad").over(missed);
    }

    private static @Nullable Double errorPercent(CellSummary cell) {
        Counts counts = cell.requests();
        return counts == null || counts.scheduled() == 0 ? null : 100 * counts.errorShare();
    }

    private static List<String> warningCount(CellSummary cell) {
        return cell.warnings().isEmpty()
                ? List.of()
                : List.of(Numerals.count(cell.warnings().size(), "warning"));
    }

    private static List<String> few(List<String> remarks) {
        List<String> lines = remarks.stream()
                .map(remark -> remark.lines().findFirst().orElse(""))
                .toList();
        if (lines.size() <= MOST_REMARKS) {
            return lines;
        }
        String rest = "And " + (lines.size() - MOST_REMARKS) + " more; each cell's are under its name below.";
        return Stream.concat(lines.stream().limit(MOST_REMARKS), Stream.of(rest))
                .toList();
    }

    private static List<String> key(List<CellSummary> cells) {
        List<Gauge.Reading> tails =
                cells.stream().map(Gauge.P99::read).filter(Objects::nonNull).toList();
        List<Drawing.Interval> intervals = tails.stream()
                .map(Gauge.Reading::interval)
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
        if (cells.stream().map(Gauge.MAX::read).anyMatch(reading -> reading != null && reading.lowerBound())) {
            key.add(Figures.AT_LEAST
                    + " marks a lower bound: it lands on a request that did not succeed, counted as the timeout.");
        }
        if (cells.stream().anyMatch(cell -> cell.status() != Status.VALID && cell.trials() > 0)) {
            key.add(Figures.PARTIAL
                    + " marks a cell that is not valid as a whole: its figures rest on only some of its trials.");
        }
        return key;
    }
}

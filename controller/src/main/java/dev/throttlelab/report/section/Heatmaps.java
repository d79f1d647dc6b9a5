package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.MISSING;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.SweptAxis;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.Status;
import java.util.DoubleSummaryStatistics;

/** A figure over two numeric axes, as shaded tables. Every value is written in, so they need no colour or script. */
final class Heatmaps {
    private static final int SHADES = 6;

    private Heatmaps() {}

    /** A map for each combination of the remaining axes, all shaded on one scale. */
    static void write(RunView run, CellMetric metric, SweptAxis across, SweptAxis down, Content out) {
        DoubleSummaryStatistics range = metric.of(run.cells()).stream()
                .mapToDouble(CellMetric.Value::value)
                .summaryStatistics();
        SweptAxis.groups(run.summary(), across, down).forEach((others, cells) -> {
            Content map = out.section(run.caption(metric.axis().label() + (others.isEmpty() ? "" : " at " + others)));
            TableBuilder<SweptAxis.Level> table =
                    map.table(down.levels(), true).text(down.name(), SweptAxis.Level::label);
            for (SweptAxis.Level column : across.levels()) {
                table.from(row -> cells.stream()
                                .filter(cell -> down.matches(row, cell) && across.matches(column, cell))
                                .findFirst()
                                .orElse(null))
                        .styledText(across.name() + "\n" + column.label(), cell -> tile(run, metric, cell, range));
            }
        });
        if (run.anyCell(cell -> !cell.metGoals())) {
            out.say(Tone.NOTE, "✕ marks a cell that did not meet a goal.");
        }
    }

    private static Entry tile(RunView run, CellMetric metric, CellSummary cell, DoubleSummaryStatistics range) {
        String missed = cell.metGoals() ? "" : " missed";
        String absent = cell.status() == Status.VALID ? MISSING : cell.status().word();
        return metric.of(cell)
                .map(each -> new Entry(
                        each.text(""), "shade-" + shade(each.value(), range) + missed, null, run.anchor(cell)))
                .orElseGet(() -> new Entry(absent, "", null, run.anchor(cell)));
    }

    /** By ratio where values are positive. The darkest is at least twice the palest, so that noise stays pale. */
    private static int shade(double value, DoubleSummaryStatistics range) {
        double least = range.getMin();
        double part = least > 0
                ? Math.log(value / least) / Math.log(Math.max(2, range.getMax() / least))
                : (value - least) / Math.max(Double.MIN_NORMAL, range.getMax() - least);
        return Math.min(SHADES - 1, (int) (part * SHADES));
    }
}

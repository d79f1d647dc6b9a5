package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.PARTIAL;
import static dev.throttlelab.report.document.FigureFormats.amount;
import static dev.throttlelab.report.document.FigureFormats.atLeast;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Latency;
import dev.throttlelab.report.document.Drawing;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Point;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Status;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A figure that charts compare across cells.
 *
 * @param expected what its expected values are called
 */
record CellMetric(
        String name, String unit, Scale scale, String expected, TableBuilder.Getter<CellSummary, Value> getter) {
    static final CellMetric P99 = new CellMetric("p99", "ms", Scale.AUTO, "model", CellMetric::p99);
    static final CellMetric THROTTLED =
            new CellMetric("throttled periods", "%", Scale.LINEAR, "model", CellMetric::throttled);
    static final Comparator<CellSummary> BY_P99 = Comparator.comparingDouble(
            cell -> cell.latencyMs() == null ? 0 : cell.latencyMs().p99());

    /** A cell's value. Its text and its tag carry the signs of a lower bound and of a cell that is not valid. */
    record Value(
            CellSummary cell,
            double value,
            Drawing.@Nullable Interval interval,
            Drawing.@Nullable Expected expected,
            boolean lowerBound) {
        String text(String unit) {
            return atLeast(lowerBound, amount(value, unit)) + (cell.status() == Status.VALID ? "" : " " + PARTIAL);
        }

        Point at(double x) {
            String tag = atLeast(lowerBound, cell.status() == Status.VALID ? "" : PARTIAL);
            return new Point(x, value, interval, expected, tag.isEmpty() ? null : tag, null);
        }
    }

    /** A lab's figure, whose unit is in its name. */
    static CellMetric lab(String figure) {
        return new CellMetric(figure, "", Scale.AUTO, "theory", cell -> {
            LabResult lab = cell.labDetail();
            Double value = lab == null ? null : lab.figures().get(figure);
            return lab == null || value == null
                    ? null
                    : new Value(
                            cell,
                            value,
                            null,
                            Drawing.Expected.of(lab.expected().get(figure)),
                            false);
        });
    }

    private static @Nullable Value p99(CellSummary cell) {
        Latency latency = cell.latencyMs();
        if (latency == null) {
            return null;
        }
        Drawing.Interval interval = Drawing.Interval.of(latency.p99Low(), latency.p99High());
        CellSummary.Prediction model = cell.prediction();
        CellSummary.P99Range range = model == null ? null : model.latencyMs();
        Drawing.Expected expected = model == null
                ? null
                : new Drawing.Expected(
                        model.p99Ms(), range == null ? null : new Drawing.Interval(range.p99Low(), range.p99High()));
        return new Value(cell, latency.p99(), interval, expected, LatencyColumn.P99.isLowerBound(latency));
    }

    private static @Nullable Value throttled(CellSummary cell) {
        Double share = cell.throttledShare();
        Double expected = cell.prediction() == null ? null : cell.prediction().throttledShare();
        return share == null
                ? null
                : new Value(
                        cell, 100 * share, null, Drawing.Expected.of(expected == null ? null : 100 * expected), false);
    }

    Optional<Value> of(CellSummary cell) {
        return Optional.ofNullable(getter.get(cell));
    }

    /** The values of those cells that have one. */
    List<Value> of(List<CellSummary> cells) {
        return cells.stream().flatMap(cell -> of(cell).stream()).toList();
    }

    Axis axis() {
        return new Axis(unit.isEmpty() ? name : name + " (" + unit + ")", unit, scale);
    }
}

package dev.throttlelab.report.html;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.report.html.Drawing.Interval;
import dev.throttlelab.report.html.Drawing.Scale;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Status;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * One figure that is shown across cells. Every chart and table takes it from here, so that none can show a lower bound,
 * or a figure of a cell that is not valid, without its sign.
 *
 * @param expected what the expected values are called
 * @param reader gives null for a cell without the figure
 */
record CellMetric(
        String name, String unit, Scale scale, String expected, Function<CellSummary, @Nullable Reading> reader) {
    static final CellMetric P50 = latency("p50", CellSummary.Latency::p50);
    static final CellMetric P90 = latency("p90", CellSummary.Latency::p90);
    static final CellMetric MAX = latency("max", CellSummary.Latency::max);
    static final CellMetric P99 = new CellMetric("p99", "ms", Scale.AUTO, "model", CellMetric::p99);
    static final CellMetric THROTTLED =
            new CellMetric("throttled periods", "%", Scale.LINEAR, "model", CellMetric::throttled);

    /** A cell's value, with the signs that qualify it. */
    record Reading(
            double value,
            @Nullable Interval interval,
            @Nullable Double expected,
            boolean lowerBound,
            boolean partial) {
        Reading(
                CellSummary cell,
                double value,
                @Nullable Interval interval,
                @Nullable Double expected,
                boolean lowerBound) {
            this(value, interval, expected, lowerBound, cell.status() != Status.VALID);
        }

        String text(String unit) {
            return FigureFormats.atLeast(lowerBound, FigureFormats.amount(value, unit))
                    + (partial ? " " + FigureFormats.PARTIAL : "");
        }

        @Nullable
        String tag() {
            String signs = (lowerBound ? FigureFormats.AT_LEAST : "") + (partial ? FigureFormats.PARTIAL : "");
            return signs.isEmpty() ? null : signs;
        }
    }

    /** A figure that has neither an interval nor an expected value. */
    static CellMetric plain(String name, String unit, Function<CellSummary, @Nullable Double> figure) {
        return new CellMetric(name, unit, Scale.LINEAR, "", cell -> {
            Double value = figure.apply(cell);
            return value == null ? null : new Reading(cell, value, null, null, false);
        });
    }

    /** A lab's figure; its unit is in its name. */
    static CellMetric lab(String figure) {
        return new CellMetric(figure, "", Scale.AUTO, "theory", cell -> {
            LabResult lab = cell.labDetail();
            Double value = lab == null ? null : lab.figures().get(figure);
            return lab == null || value == null
                    ? null
                    : new Reading(cell, value, null, lab.expected().get(figure), false);
        });
    }

    private static CellMetric latency(String name, ToDoubleFunction<CellSummary.Latency> percentile) {
        return new CellMetric(name, "ms", Scale.AUTO, "", cell -> {
            CellSummary.Latency latency = cell.latencyMs();
            return latency == null
                    ? null
                    : new Reading(
                            cell,
                            percentile.applyAsDouble(latency),
                            null,
                            null,
                            latency.lowerBounds().contains(name));
        });
    }

    private static @Nullable Reading p99(CellSummary cell) {
        CellSummary.Latency latency = cell.latencyMs();
        if (latency == null) {
            return null;
        }
        boolean bounded = latency.p99Low() != null || latency.p99High() != null;
        return new Reading(
                cell,
                latency.p99(),
                bounded ? new Interval(latency.p99Low(), latency.p99High()) : null,
                cell.prediction() == null ? null : cell.prediction().p99Ms(),
                latency.lowerBounds().contains("p99"));
    }

    private static @Nullable Reading throttled(CellSummary cell) {
        Double share = cell.cpu() == null ? null : cell.cpu().throttledShare();
        Double expected = cell.prediction() == null ? null : cell.prediction().throttledShare();
        return share == null ? null : new Reading(cell, 100 * share, null, FigureFormats.hundredfold(expected), false);
    }

    @Nullable
    Reading read(CellSummary cell) {
        return reader.apply(cell);
    }

    boolean readsAny(List<CellSummary> cells) {
        return cells.stream().anyMatch(cell -> read(cell) != null);
    }

    String text(CellSummary cell) {
        Reading reading = read(cell);
        return reading == null ? FigureFormats.DASH : reading.text(unit);
    }

    Drawing.Axis axis() {
        return new Drawing.Axis(unit.isEmpty() ? name : name + " (" + unit + ")", unit, scale);
    }
}

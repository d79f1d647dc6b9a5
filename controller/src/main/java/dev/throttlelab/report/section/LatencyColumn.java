package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.atLeast;
import static dev.throttlelab.report.document.FigureFormats.number;

import dev.throttlelab.analysis.cell.CellSummary.Latency;
import dev.throttlelab.report.document.Entry;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A reported percentile. Reading it through this type keeps the sign of a lower bound with the figure. */
record LatencyColumn(String label, ToDoubleFunction<Latency> millis) {
    static final LatencyColumn P50 = new LatencyColumn("p50", Latency::p50);
    static final LatencyColumn P90 = new LatencyColumn("p90", Latency::p90);
    static final LatencyColumn P95 = new LatencyColumn("p95", Latency::p95);
    static final LatencyColumn P99 = new LatencyColumn("p99", Latency::p99);
    static final LatencyColumn P999 = new LatencyColumn("p99.9", Latency::p999);
    static final LatencyColumn MAX = new LatencyColumn("max", Latency::max);
    static final List<LatencyColumn> ALL = List.of(P50, P90, P95, P99, P999, MAX);

    boolean isLowerBound(Latency latency) {
        return latency.lowerBounds().contains(label.replace(".", ""));
    }

    Entry entry(Latency latency) {
        double value = millis.applyAsDouble(latency);
        return Entry.figure(atLeast(isLowerBound(latency), number(value)), value)
                .styled(equals(P99) ? "strong" : "");
    }
}

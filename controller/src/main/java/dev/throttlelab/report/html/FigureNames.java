package dev.throttlelab.report.html;

import dev.throttlelab.analysis.comparison.Comparison;
import java.util.Map;

/** The figures of comparisons and histories, whose names carry their units, in a reader's words. */
final class FigureNames {
    private static final Map<String, Style> KNOWN = Map.of(
            Comparison.P99,
            new Style("p99", "ms", 1),
            Comparison.CPU_PER_REQUEST,
            new Style("CPU a request", "ms", 1),
            Comparison.ERROR_RATE,
            new Style("Errors", "%", 100));

    private FigureNames() {}

    /** How a figure is shown; {@code factor} takes its stored value to {@code unit}. */
    record Style(String title, String unit, double factor) {
        String text(double value) {
            return FigureFormats.amount(value * factor, unit);
        }
    }

    /** A lab's figure keeps its own name. */
    static Style of(String figure) {
        return KNOWN.getOrDefault(figure, new Style(figure, "", 1));
    }
}

package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.amount;
import static dev.throttlelab.report.document.FigureFormats.atLeast;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.FigureFormats;
import org.jspecify.annotations.Nullable;

/** How a figure of a comparison or a history is shown. {@code factor} converts its stored value to {@code unit}. */
record FigureStyle(String title, String unit, double factor) {
    /** A lab's figure keeps its own name, which includes its unit. */
    static FigureStyle of(String figure) {
        return switch (figure) {
            case Comparison.P50 -> new FigureStyle("p50", "ms", 1);
            case Comparison.P99 -> new FigureStyle("p99", "ms", 1);
            case Comparison.CPU_PER_REQUEST, Comparison.SERVICE_CPU -> new FigureStyle("CPU per request", "ms", 1);
            case Comparison.ERROR_RATE -> new FigureStyle("errors", "%", 100);
            default -> new FigureStyle(figure, "", 1);
        };
    }

    /** The style of a named request's or a service's figure, or with null, of the whole. */
    static FigureStyle of(String figure, @Nullable String part) {
        FigureStyle style = of(figure);
        return new FigureStyle(style.title + Comparison.ofPart(figure, part), style.unit, style.factor);
    }

    Entry entry(double value, boolean lowerBound) {
        return Entry.figure(atLeast(lowerBound, amount(value * factor, unit)), value);
    }

    /** A ratio as a signed change, such as {@code +12%}. */
    static Entry change(double ratio) {
        return Entry.figure(FigureFormats.signed(ratio - 1) + "%", ratio);
    }
}

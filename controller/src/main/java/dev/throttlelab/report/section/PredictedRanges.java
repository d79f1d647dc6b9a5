package dev.throttlelab.report.section;

import dev.throttlelab.analysis.cell.CellSummary.P99Range;
import dev.throttlelab.model.RangeTrials;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.text.NumberFormats;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/** How tables show the range of a prediction. */
final class PredictedRanges {
    static final String KEY = "A range allows for a machine that is " + NumberFormats.percent(RangeTrials.DRIFT - 1)
            + " faster or slower, and for the luck of arrivals.";

    private PredictedRanges() {}

    static @Nullable Entry entry(P99Range range) {
        return entry(range.p99Low(), range.p99High(), FigureFormats::number);
    }

    /** Null for a prediction that was stored without a range. */
    static @Nullable Entry entry(@Nullable Double low, @Nullable Double high, DoubleFunction<String> format) {
        return low == null
                ? null
                : Entry.figure(format.apply(low) + (high == null ? " or more" : "–" + format.apply(high)), low);
    }
}

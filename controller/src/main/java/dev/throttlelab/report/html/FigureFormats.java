package dev.throttlelab.report.html;

import dev.throttlelab.text.NumberFormats;
import org.jspecify.annotations.Nullable;

/** How a page writes what may be missing or in doubt. What was not measured is a dash, never 0. */
final class FigureFormats {
    static final String DASH = "–";
    static final String AT_LEAST = "≥";
    static final String PARTIAL = "†";

    private FigureFormats() {}

    static String number(@Nullable Number value) {
        return value == null || !Double.isFinite(value.doubleValue()) ? DASH : NumberFormats.brief(value.doubleValue());
    }

    static String amount(@Nullable Number value, String unit) {
        if (value == null || !Double.isFinite(value.doubleValue())) {
            return DASH;
        }
        return unit.equals("%")
                ? NumberFormats.percent(value.doubleValue() / 100)
                : (number(value) + " " + unit).strip();
    }

    static String atLeast(boolean lowerBound, String figure) {
        return lowerBound ? AT_LEAST + " " + figure : figure;
    }

    static String percent(@Nullable Double share) {
        return share == null ? DASH : NumberFormats.percent(share);
    }

    static @Nullable Double hundredfold(@Nullable Double share) {
        return share == null ? null : 100 * share;
    }

    /** A ratio as a signed change, such as {@code +12%}. */
    static String change(@Nullable Double ratio) {
        return ratio == null || !Double.isFinite(ratio) ? DASH : signed(Math.round(1000 * (ratio - 1)) / 10.0) + "%";
    }

    static String signed(double value) {
        return (value == 0 ? "" : value < 0 ? "−" : "+") + number(Math.abs(value));
    }

    /** A stored instant to the minute, or the text itself if it is not one in UTC. */
    static String time(String instant) {
        return instant.replaceFirst("^(\\d{4}-\\d\\d-\\d\\d)T(\\d\\d:\\d\\d).*Z$", "$1 $2 UTC");
    }
}

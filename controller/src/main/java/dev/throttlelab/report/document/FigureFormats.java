package dev.throttlelab.report.document;

import dev.throttlelab.text.NumberFormats;
import org.jspecify.annotations.Nullable;

/** Formats figures that may be missing or qualified. What was not measured is a dash, never 0. */
public final class FigureFormats {
    public static final String MISSING = "-";

    /** Marks a percentile that lands on a request that did not succeed. */
    public static final String AT_LEAST = "≥";

    /** Marks a figure of a cell that is not valid as a whole. */
    public static final String PARTIAL = "†";

    private FigureFormats() {}

    public static String number(@Nullable Number value) {
        return amount(value, "");
    }

    /** A value and its unit. With the unit {@code %}, the value runs from 0 to 100. */
    public static String amount(@Nullable Number value, String unit) {
        if (value == null || !Double.isFinite(value.doubleValue())) {
            return MISSING;
        }
        double figure = value.doubleValue();
        return unit.equals("%") ? percent(figure / 100) : (NumberFormats.brief(figure) + " " + unit).strip();
    }

    public static String atLeast(boolean lowerBound, String figure) {
        return lowerBound ? AT_LEAST + figure : figure;
    }

    public static String percent(@Nullable Double share) {
        return share == null ? MISSING : NumberFormats.percent(share);
    }

    /** A change in hundredths, with its sign and no unit: +12 for 0.12. */
    public static String signed(double change) {
        double percent = Math.abs(change) < 0.1 ? Math.round(change * 1000) / 10.0 : (double) Math.round(change * 100);
        return (percent > 0 ? "+" : "") + number(percent);
    }

    /** A stored instant to the minute, or the text itself if it is not an instant in UTC. */
    public static String time(String instant) {
        return instant.replaceFirst("^(\\d{4}-\\d\\d-\\d\\d)T(\\d\\d:\\d\\d).*Z$", "$1 $2 UTC");
    }
}

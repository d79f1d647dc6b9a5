package dev.throttlelab.text;

import dev.throttlelab.plan.Goal;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Figures as people read them, the same in every locale. */
public final class NumberFormats {
    private NumberFormats() {}

    /** Three significant digits, but never fewer than the whole part has: 0.123, 33.1, 1,234. */
    public static String brief(double value) {
        return Math.abs(value) >= 999.5 ? count(Math.round(value)) : plain(round(value, 3));
    }

    /** Every digit, with no exponent or grouping, for other programs to read. */
    public static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    public static String count(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** A count and its noun, which takes an s in the plural. */
    public static String count(long value, String noun) {
        return count(value) + " " + noun + (value == 1 ? "" : "s");
    }

    /** A figure, as it is printed, with its unit. */
    public static String cpus(String figure) {
        return figure + (figure.equals("1") ? " CPU" : " CPUs");
    }

    /** A share as a percentage that is never rounded to 0% or 100%. Under one in a million, it has no digits worth reading. */
    public static String percent(double share) {
        if (share != 0 && Math.abs(share) < 1e-6) {
            return "<0.0001%";
        }
        double percent = share * 100;
        if (percent > 99 && percent < 100) {
            return plain(Math.floor(percent * 10) / 10) + "%";
        }
        return (Math.abs(percent) >= 10 ? count(Math.round(percent)) : plain(round(percent, 2))) + "%";
    }

    /** Milliseconds with their unit, or seconds from 10 s up. */
    public static String millis(double millis) {
        return millis >= 10_000 ? brief(millis / 1000) + " s" : brief(millis) + " ms";
    }

    /** A value in the units of a goal's bound. */
    public static String against(Goal goal, double value) {
        return goal.boundsShare() ? percent(value) : millis(value);
    }

    /** Each name with its value, such as {@code cpus=0.5}. */
    public static List<String> assignments(Map<String, ?> values) {
        return values.entrySet().stream()
                .map(pair -> pair.getKey() + "="
                        + (pair.getValue() instanceof Number number ? plain(number.doubleValue()) : pair.getValue()))
                .toList();
    }

    /** Rounds to seven significant digits, which drops floating-point error. */
    public static double tidy(double value) {
        return round(value, 7);
    }

    public static double round(double value, int digits) {
        return BigDecimal.valueOf(value).round(new MathContext(digits)).doubleValue();
    }
}

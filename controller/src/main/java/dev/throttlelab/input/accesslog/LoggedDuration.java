package dev.throttlelab.input.accesslog;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.input.accesslog.LogOptions.Unit;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.CharUtils;
import org.jspecify.annotations.Nullable;

/**
 * A duration as a log writes it: {@code 0.25}, {@code 250ms}, {@code 250 ms} or Go's {@code 1m2.5s}.
 *
 * @param unit null for a bare number
 */
record LoggedDuration(double number, @Nullable Unit unit) {

    private static final Pattern WITH_MINUTES = Pattern.compile("(?:(\\d{1,4})h)?(\\d\\d?)m(\\d\\d?(?:\\.\\d+)?)s");

    /** Null if the text is no duration. */
    static @Nullable LoggedDuration of(String text) {
        if (text.isEmpty() || !(CharUtils.isAsciiNumeric(text.charAt(0)) || text.charAt(0) == '.')) {
            return null;
        }
        int end = text.length();
        while (end > 0 && !CharUtils.isAsciiNumeric(text.charAt(end - 1))) {
            end--;
        }
        Unit unit = end == text.length() ? null : unit(text.substring(end).strip());
        BigDecimal number = unit == null && end < text.length() ? null : LogFields.decimal(text.substring(0, end));
        if (number != null) {
            return new LoggedDuration(number.doubleValue(), unit);
        }
        Matcher parts = unit == Unit.S ? WITH_MINUTES.matcher(text) : null;
        if (parts == null || !parts.matches()) {
            return null;
        }
        int minutes = 60 * Integer.parseInt(requireNonNullElse(parts.group(1), "0")) + Integer.parseInt(parts.group(2));
        return new LoggedDuration(60 * minutes + Double.parseDouble(parts.group(3)), Unit.S);
    }

    /** The micro sign comes as one byte or two, and the Greek letter as two. */
    static @Nullable Unit unit(String word) {
        return switch (word) {
            case "ns" -> Unit.NS;
            case "us", "usec", "µs", "Âµs", "Î¼s", "microseconds" -> Unit.US;
            case "ms", "msec", "millis", "milliseconds" -> Unit.MS;
            case "s", "sec", "secs", "seconds" -> Unit.S;
            default -> null;
        };
    }

    /** Whether a number has the three decimals with which nginx writes seconds. */
    static boolean hasThreeDecimals(String text) {
        return text.length() > 4 && text.charAt(text.length() - 4) == '.';
    }
}

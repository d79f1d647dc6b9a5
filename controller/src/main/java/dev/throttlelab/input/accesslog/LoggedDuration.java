package dev.throttlelab.input.accesslog;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.input.accesslog.LogOptions.Unit;
import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A duration as a log writes it: {@code 0.25}, {@code 250ms}, {@code 250 ms} or Go's {@code 1m2.5s}.
 *
 * @param unit null for a bare number
 */
record LoggedDuration(double number, @Nullable Unit unit) {
    /** The micro sign comes as one byte or two, and the Greek letter as two. */
    private static final Map<String, Unit> UNITS = Map.ofEntries(
            Map.entry("ns", Unit.NS),
            Map.entry("us", Unit.US),
            Map.entry("usec", Unit.US),
            Map.entry("µs", Unit.US),
            Map.entry("Âµs", Unit.US),
            Map.entry("Î¼s", Unit.US),
            Map.entry("microseconds", Unit.US),
            Map.entry("ms", Unit.MS),
            Map.entry("msec", Unit.MS),
            Map.entry("millis", Unit.MS),
            Map.entry("milliseconds", Unit.MS),
            Map.entry("s", Unit.S),
            Map.entry("sec", Unit.S),
            Map.entry("secs", Unit.S),
            Map.entry("seconds", Unit.S));

    private static final Pattern WITH_MINUTES = Pattern.compile("(?:(\\d{1,4})h)?(\\d\\d?)m(\\d\\d?(?:\\.\\d+)?)s");

    /** Null if the text is no duration. */
    static @Nullable LoggedDuration of(String text) {
        if (text.isEmpty() || !(LogFields.isDigit(text.charAt(0)) || text.charAt(0) == '.')) {
            return null;
        }
        int end = text.length();
        while (end > 0 && !LogFields.isDigit(text.charAt(end - 1))) {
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

    static @Nullable Unit unit(String word) {
        return UNITS.get(word);
    }

    /** Whether a number has the three decimals with which nginx writes seconds. */
    static boolean hasThreeDecimals(String text) {
        return text.length() > 4 && text.charAt(text.length() - 4) == '.';
    }
}

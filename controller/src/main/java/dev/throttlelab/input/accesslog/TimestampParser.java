package dev.throttlelab.input.accesslog;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the times of one log: as the common log format writes them, in ISO 8601, or as a number. */
final class TimestampParser {
    /** {@code wholeSecond} is true if it was written without a fraction. */
    record Timestamp(long micros, boolean wholeSecond) {}

    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
    private static final Pattern DATE_TIME = Pattern.compile(
            "\\[?(?:(?<day>\\d\\d?)/(?<name>[a-z]{3})/(?<year>\\d{4})|(?<y>\\d{4})[-/](?<m>\\d\\d)[-/](?<d>\\d\\d))[T :]"
                    + "(?<hour>\\d\\d?):(?<minute>\\d\\d):(?<second>\\d\\d(?:[.,]\\d+)?)"
                    + " ?(?:Z|UTC|GMT|(?<zone>[-+]\\d\\d(?::?\\d\\d)?))?]?",
            Pattern.CASE_INSENSITIVE);

    /** In seconds this would be after the year 5000, so a larger number counts a smaller unit since the epoch. */
    private static final long MAX_SECONDS = 100_000_000_000L;

    /** The text around the last time's seconds. Most lines share it, and need neither the pattern nor the calendar. */
    private String beforeSeconds = "none";

    private String afterSeconds = "";
    private long minuteMicros;

    /** A line's time is asked for more than once. */
    private String lastText = "";

    private @Nullable Timestamp lastTime;

    /** A date and time, in UTC unless it has an offset. Null if the text is not one. */
    private @Nullable Timestamp dateTime(String text) {
        int end = text.length() - afterSeconds.length();
        if (end >= beforeSeconds.length() + 2 && text.startsWith(beforeSeconds) && text.endsWith(afterSeconds)) {
            Timestamp time = inMinute(text.substring(beforeSeconds.length(), end));
            if (time != null) {
                return time;
            }
        }
        Matcher parts = DATE_TIME.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        try {
            minuteMicros = minute(parts) * 1_000_000;
        } catch (DateTimeException noSuchTime) {
            return null;
        }
        beforeSeconds = text.substring(0, parts.start("second"));
        afterSeconds = text.substring(parts.end("second"));
        return inMinute(parts.group("second"));
    }

    /** The same, or a number of seconds, or of a smaller unit since the epoch. */
    @Nullable
    Timestamp any(String text) {
        if (!text.equals(lastText)) {
            lastText = text;
            lastTime = parse(text);
        }
        return lastTime;
    }

    private @Nullable Timestamp parse(String text) {
        BigDecimal number = LogFields.decimal(text);
        if (number == null) {
            return dateTime(text);
        }
        boolean wholeSecond = number.scale() == 0;
        while (number.doubleValue() >= MAX_SECONDS) {
            number = number.movePointLeft(3);
            wholeSecond = false;
        }
        return new Timestamp(micros(number), wholeSecond);
    }

    private @Nullable Timestamp inMinute(String text) {
        BigDecimal seconds = LogFields.decimal(text.replace(',', '.'));
        return seconds == null || seconds.intValue() > 60
                ? null
                : new Timestamp(minuteMicros + micros(seconds), seconds.scale() == 0);
    }

    private static long micros(BigDecimal seconds) {
        return seconds.movePointRight(6).longValue();
    }

    private static long minute(Matcher parts) {
        String month = parts.group("name");
        String zone = parts.group("zone");
        return LocalDateTime.of(
                        Integer.parseInt(parts.group(month == null ? "y" : "year")),
                        month == null
                                ? Integer.parseInt(parts.group("m"))
                                : MONTHS.indexOf(month.toLowerCase(Locale.ROOT)) + 1,
                        Integer.parseInt(parts.group(month == null ? "d" : "day")),
                        Integer.parseInt(parts.group("hour")),
                        Integer.parseInt(parts.group("minute")))
                .toEpochSecond(zone == null ? ZoneOffset.UTC : ZoneOffset.of(zone));
    }
}

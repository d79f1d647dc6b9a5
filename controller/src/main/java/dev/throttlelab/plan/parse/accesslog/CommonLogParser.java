package dev.throttlelab.plan.parse.accesslog;

import dev.throttlelab.plan.parse.accesslog.LogOptions.Stamp;
import dev.throttlelab.plan.parse.accesslog.LogOptions.Unit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a line of the common or the combined log format: anything, {@code [time] "request" status size}, and more fields.
 *
 * <p>nginx stamps a line when the request ends, and Apache when it arrives. Their lines differ only in the duration:
 * nginx's {@code $request_time} is seconds with three decimals, while Apache's are whole numbers of any unit.
 */
final class CommonLogParser {
    private static final List<String> DURATION_LABELS = List.of("rt=", "request_time=");

    /** More digits than this before the point make a time since the epoch, such as {@code $msec}. */
    private static final int MAX_SECONDS_DIGITS = 6;

    private static final int MSEC_LENGTH = "1700000000.000".length();

    private final TimestampParser times = new TimestampParser();

    @Nullable
    LogEntry parse(String line) {
        int quote = line.indexOf("] \"");
        int close = quote < 0 ? line.lastIndexOf(']', line.indexOf('"')) : quote;
        int open = line.lastIndexOf('[', close);
        TimestampParser.Timestamp time = open < 0 ? null : times.dateTime(line.substring(open + 1, close));
        List<String> fields = time == null ? List.of() : fields(line, line.indexOf('"', close));
        if (time == null || fields.size() < 3) {
            return null;
        }
        LogFields.RequestLine request = LogFields.RequestLine.of(unescape(fields.get(0)));
        int status = LogFields.status(fields.get(1));
        if (request == null || status == 0) {
            return null;
        }
        for (String field : fields.subList(3, fields.size())) {
            time = preciseTime(field, time);
        }
        String number = null;
        for (String field : fields.subList(3, fields.size())) {
            String value = withoutLabel(field);
            if (isRequestTime(value)) {
                return new LogEntry(time, request.method(), request.target(), status, value, Unit.S, Stamp.COMPLETION);
            }
            number = LogFields.decimal(value.endsWith("ms") ? value.replace("ms", "") : value) == null ? number : value;
        }
        return new LogEntry(time, request.method(), request.target(), status, number, null, Stamp.ARRIVAL);
    }

    /** The words and quoted strings from a position on; none if a quote is left open, as in a line that was cut. */
    private static List<String> fields(String line, int from) {
        List<String> fields = new ArrayList<>();
        int at = from;
        while (at < line.length()) {
            boolean quoted = line.charAt(at) == '"';
            int end = quoted ? closingQuote(line, at) : line.indexOf(' ', at);
            if (end < 0 && quoted) {
                return List.of();
            }
            end = end < 0 ? line.length() : end;
            if (end > at) {
                fields.add(line.substring(quoted ? at + 1 : at, end));
            }
            at = end + 1;
        }
        return fields;
    }

    private static int closingQuote(String line, int open) {
        for (int at = line.indexOf('"', open + 1); at >= 0; at = line.indexOf('"', at + 1)) {
            int backslashes = 0;
            while (line.charAt(at - backslashes - 1) == '\\') {
                backslashes++;
            }
            if (backslashes % 2 == 0) {
                return at;
            }
        }
        return -1;
    }

    /** Both servers write a byte as {@code \xHH}, and Apache puts a backslash before a quote or a backslash. */
    private static String unescape(String text) {
        if (text.indexOf('\\') < 0) {
            return text;
        }
        StringBuilder plain = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            if (text.startsWith("\\x", at)
                    && at + 4 <= text.length()
                    && text.substring(at + 2, at + 4).chars().allMatch(HexFormat::isHexDigit)) {
                plain.append((char) HexFormat.fromHexDigits(text, at + 2, at + 4));
                at += 4;
            } else {
                at += text.startsWith("\\\"", at) || text.startsWith("\\\\", at) ? 1 : 0;
                plain.append(text.charAt(at++));
            }
        }
        return plain.toString();
    }

    /** nginx's {@code $msec}, with or without a label, if the field is that; otherwise the time as it was. */
    private TimestampParser.Timestamp preciseTime(String field, TimestampParser.Timestamp time) {
        int start = field.length() - MSEC_LENGTH;
        boolean shaped =
                start >= 0 && field.charAt(field.length() - 4) == '.' && (start == 0 || field.charAt(start - 1) == '=');
        TimestampParser.Timestamp precise = shaped ? times.any(field.substring(start)) : null;
        return precise != null && Math.abs(precise.micros() - time.micros()) <= 1_000_000 ? precise : time;
    }

    private static String withoutLabel(String field) {
        for (String label : DURATION_LABELS) {
            if (field.startsWith(label)) {
                return field.substring(label.length()).replace("\"", "");
            }
        }
        return field;
    }

    private static boolean isRequestTime(String text) {
        int point = text.length() - 4;
        return point > 0 && point <= MAX_SECONDS_DIGITS && text.charAt(point) == '.' && LogFields.decimal(text) != null;
    }
}

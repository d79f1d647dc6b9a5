package dev.throttlelab.input.accesslog;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.CharUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Reads the fields that every format has. These run for each of millions of lines, so the usual ones need no pattern. */
final class LogFields {
    /** What nginx and Apache accept by default. */
    private static final int MAX_TARGET_BYTES = 8192;

    private static final int MAX_METHOD_LENGTH = 20;
    private static final int MAX_NUMBER_LENGTH = 30;
    private static final int MAX_EXPONENT = 20;
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:x(\\p{XDigit}{2})|([\"\\\\]))");

    private LogFields() {}

    /** The first line of a request, such as {@code GET /a?b HTTP/1.1}. */
    record RequestLine(String method, String target) {
        static @Nullable RequestLine of(String text) {
            int space = text.indexOf(' ');
            int version = text.lastIndexOf(" HTTP/");
            return space < 0 || version == space
                    ? null
                    : new RequestLine(
                            text.substring(0, space), text.substring(space + 1, version < 0 ? text.length() : version));
        }
    }

    /** In upper case; null if the text cannot be a method. */
    static @Nullable String method(String text) {
        boolean letters = StringUtils.isAlpha(text) && StringUtils.isAsciiPrintable(text);
        return letters && text.length() <= MAX_METHOD_LENGTH ? text.toUpperCase(Locale.ROOT) : null;
    }

    /**
     * The path and query of a target, without the host of an absolute one; null if it has no path. Bytes that may not
     * appear in a request line are percent-encoded, so that a log cannot add headers or requests.
     */
    static @Nullable String target(String logged) {
        String text = logged.startsWith("/") ? logged : withoutHost(logged);
        if (text == null || text.length() > MAX_TARGET_BYTES) {
            return null;
        }
        StringBuilder encoded = null;
        int copied = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c <= ' ' || c > '~' || c == '"' || c == '\\') {
                encoded = encoded == null ? new StringBuilder() : encoded;
                encoded.append(text, copied, i).append('%').append(HEX.toHexDigits((byte) c));
                copied = i + 1;
            }
        }
        return encoded == null
                ? text
                : encoded.append(text, copied, text.length()).toString();
    }

    /** 0 if the text is not a status. */
    static int status(String text) {
        BigDecimal number = text.length() == 3 || text.indexOf('.') == 3 ? decimal(text) : null;
        return number == null ? 0 : number.intValue();
    }

    /** A number that is not negative, or null. */
    static @Nullable BigDecimal decimal(String text) {
        if (text.isEmpty() || text.length() > MAX_NUMBER_LENGTH) {
            return null;
        }
        // Most text that is no number is turned away here, since an exception costs more than the rest of a line.
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            boolean ofExponent = i > 0 && ((c | ' ') == 'e' || (text.charAt(i - 1) | ' ') == 'e');
            if (!CharUtils.isAsciiNumeric(c) && c != '.' && !ofExponent) {
                return null;
            }
        }
        if (text.indexOf('.') != text.lastIndexOf('.') || text.equals(".")) {
            return null;
        }
        try {
            BigDecimal number = new BigDecimal(text);
            return Math.abs(number.scale()) > MAX_EXPONENT ? null : number;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /** Where a text that starts with a quote next appears without a backslash that escapes it, or -1. */
    static int unescapedIndexOf(String line, String text, int from) {
        for (int at = line.indexOf('"', from); at >= 0; at = line.indexOf('"', at + 1)) {
            int backslashes = 0;
            while (at - backslashes > from && line.charAt(at - backslashes - 1) == '\\') {
                backslashes++;
            }
            if (backslashes % 2 == 0 && line.startsWith(text, at)) {
                return at;
            }
        }
        return -1;
    }

    /** Servers write a byte as {@code \xHH}, or put a backslash before a quote or a backslash. */
    static String unescape(String text) {
        if (text.indexOf('\\') < 0) {
            return text;
        }
        return ESCAPE.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) == null
                                ? found.group(2)
                                : Character.toString(HexFormat.fromHexDigits(found.group(1)))));
    }

    /** Text of the log for a message. It stops at a query, and has no control characters. */
    static String printable(String text) {
        return StringUtils.abbreviate(text.replaceFirst("(?s)\\?.*", "?...").replaceAll("[^ -~]", "."), 160);
    }

    private static @Nullable String withoutHost(String url) {
        if (!Strings.CI.startsWithAny(url, "http://", "https://")) {
            return null;
        }
        String afterScheme = StringUtils.substringAfter(url, "//");
        int path = StringUtils.indexOfAny(afterScheme, "/?");
        return path < 0 ? "/" : Strings.CS.prependIfMissing(afterScheme.substring(path), "/");
    }
}

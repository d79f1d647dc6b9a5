package dev.throttlelab.plan.parse.accesslog;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the fields that every format has. These run for each of millions of lines, so they use no patterns. */
final class LogFields {
    /** What nginx and Apache accept by default. */
    private static final int MAX_TARGET_BYTES = 8192;

    private static final int MAX_METHOD_LENGTH = 20;
    private static final int MAX_NUMBER_LENGTH = 30;
    private static final int MAX_EXPONENT = 20;
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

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
        for (int i = 0; i < text.length(); i++) {
            char lower = (char) (text.charAt(i) | ' ');
            if (lower < 'a' || lower > 'z') {
                return null;
            }
        }
        return text.isEmpty() || text.length() > MAX_METHOD_LENGTH ? null : text.toUpperCase(Locale.ROOT);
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
            if (!isDigit(c) && c != '.' && !ofExponent) {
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

    static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private static @Nullable String withoutHost(String url) {
        if (!url.regionMatches(true, 0, "http://", 0, 7) && !url.regionMatches(true, 0, "https://", 0, 8)) {
            return null;
        }
        for (int i = url.indexOf("//") + 2; i < url.length(); i++) {
            if (url.charAt(i) == '/' || url.charAt(i) == '?') {
                return (url.charAt(i) == '?' ? "/" : "") + url.substring(i);
            }
        }
        return "/";
    }
}

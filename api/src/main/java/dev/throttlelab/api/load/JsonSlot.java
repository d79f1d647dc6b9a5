package dev.throttlelab.api.load;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.util.regex.Pattern;

/** Where a placeholder stands in a JSON text. That decides how a value is written so that it keeps to its place. */
public enum JsonSlot {
    IN_STRING,
    /** In a string, after a backslash that would otherwise undo the value's first escape. */
    AFTER_BACKSLASH,
    /** A whole value. */
    VALUE,
    /** A whole key of an object. */
    KEY,
    /** Part of a number, as in {@code {{euros}}.{{cents}}}. */
    FRAGMENT;

    private static final JsonFactory JSON = new JsonFactory();
    private static final Pattern SCALAR =
            Pattern.compile("true|false|null|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?");
    private static final Pattern TOKEN = Pattern.compile("[\\w.+-]*");
    private static final Pattern BEFORE_COLON = Pattern.compile("\\s*:");
    private static final String SEPARATORS = "{}[],: \t\r\n";

    /** The slot of the placeholder from {@code start} to {@code end}, given that of the previous, which ended at {@code from}. */
    public static JsonSlot of(String text, JsonSlot previous, int from, int start, int end) {
        boolean inString = previous == IN_STRING || previous == AFTER_BACKSLASH;
        boolean escaped = false;
        for (int i = from; i < start; i++) {
            inString ^= !escaped && text.charAt(i) == '"';
            escaped = inString && !escaped && text.charAt(i) == '\\';
        }
        if (inString) {
            return escaped ? AFTER_BACKSLASH : IN_STRING;
        }
        boolean joinsBefore = start > 0 && (start == from || SEPARATORS.indexOf(text.charAt(start - 1)) < 0);
        boolean joinsAfter =
                end < text.length() && (text.charAt(end) == '{' || SEPARATORS.indexOf(text.charAt(end)) < 0);
        if (joinsBefore || joinsAfter) {
            return FRAGMENT;
        }
        return BEFORE_COLON.matcher(text).region(end, text.length()).lookingAt() ? KEY : VALUE;
    }

    /** Whether the text is exactly one JSON value. */
    public static boolean isValue(String text) {
        if (text.isEmpty() || "{[\"".indexOf(text.charAt(0)) < 0) {
            return SCALAR.matcher(text).matches();
        }
        try (JsonParser parser = JSON.createParser(text)) {
            parser.nextToken();
            return parser.skipChildren().nextToken() == null;
        } catch (IOException e) {
            return false;
        }
    }

    public String write(String value) {
        return switch (this) {
            case IN_STRING -> escaped(value);
            case AFTER_BACKSLASH -> "\\" + escaped(value);
            case VALUE -> isValue(value) ? value : quoted(value);
            case KEY -> value.startsWith("\"") && isValue(value) ? value : quoted(value);
            case FRAGMENT -> TOKEN.matcher(value).matches() ? value : quoted(value);
        };
    }

    private static String quoted(String value) {
        return '"' + escaped(value) + '"';
    }

    private static String escaped(String value) {
        StringBuilder escaped = new StringBuilder(value.length());
        JsonStringEncoder.getInstance().quoteAsString(value, escaped);
        return escaped.toString();
    }
}

package dev.throttlelab.starter.recording;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Finds the named values in a path, a query or a body, and replaces some. All other text stays exactly as it was. */
final class Fields {
    enum Place {
        PATH,
        HEADER,
        OTHER
    }

    /**
     * @param name in a path, the segment before; in JSON, the last two keys
     * @param value decoded
     * @param escaped whether the driver escapes what it fills in here
     */
    record Field(Place place, String name, String value, boolean escaped) {}

    /** A string or number, and where its text is. */
    record JsonValue(String pointer, String value, int start, int end, boolean quoted) {
        String name() {
            return pointer.replaceAll("/\\d+(?=/|$)", "").replaceFirst("^.*?([^/]*/)?([^/]*)$", "$1$2");
        }
    }

    private static final JsonFactory JSON = new JsonFactory();
    private static final Pattern PARAMETER = Pattern.compile("(?<=^|&)([^&=]*=)?([^&]+)");
    private static final Pattern PART_NAME = Pattern.compile("(?i)[; ]name=\"?([^\";\r\n]*)");
    private static final Pattern BOUNDARY = Pattern.compile("(?m)^(--[^\r\n]+)(\r?\n)");

    private final Function<Field, String> replace;

    /** @param replace gives a field's new value, which may hold marks */
    Fields(Function<Field, String> replace) {
        this.replace = replace;
    }

    String target(String target) {
        String path = StringUtils.substringBefore(target, '?');
        String[] segments = path.split("/", -1);
        List<String> changed = new ArrayList<>();
        for (int i = 0; i < segments.length; i++) {
            changed.add(encodedValue(Place.PATH, i == 0 ? "" : segments[i - 1], segments[i]));
        }
        return String.join("/", changed) + (path.equals(target) ? "" : "?" + form(target.substring(path.length() + 1)));
    }

    String header(String name, String value) {
        return replace.apply(new Field(Place.HEADER, name, value, false));
    }

    String body(String body, String contentType) {
        List<JsonValue> values = jsonValues(body);
        if (!values.isEmpty()) {
            return json(body, values, contentType.isEmpty() || contentType.contains("json"));
        }
        Matcher boundary = BOUNDARY.matcher(body);
        if (contentType.startsWith("multipart/") && boundary.find()) {
            return multipart(body, boundary.group(1), boundary.group(2));
        }
        // curl calls any body a form unless it is told otherwise.
        if (contentType.contains("x-www-form-urlencoded") && !body.matches("(?s)\\s*[{\\[<].*")) {
            return form(body);
        }
        return replace.apply(new Field(Place.OTHER, "", body, contentType.contains("xml")));
    }

    private String form(String text) {
        return PARAMETER.matcher(text).replaceAll(found -> {
            String prefix = StringUtils.defaultString(found.group(1));
            return Matcher.quoteReplacement(
                    prefix + encodedValue(Place.OTHER, decoded(StringUtils.chop(prefix)), found.group(2)));
        });
    }

    private String encodedValue(Place place, String name, String written) {
        String value = decoded(place == Place.PATH ? written.replace("+", "%2B") : written);
        String changed = replace.apply(new Field(place, name, value, true));
        if (changed.equals(value)) {
            return written;
        }
        // A path's parameters, as in ;jsessionid=, are not part of its segment.
        return place == Place.PATH
                ? percentEncoded(changed).replace("%3B", ";").replace("%3D", "=")
                : percentEncoded(changed);
    }

    private String json(String text, List<JsonValue> values, boolean escaped) {
        StringBuilder out = new StringBuilder();
        int from = 0;
        for (JsonValue value : values) {
            String changed = replace.apply(new Field(Place.OTHER, value.name(), value.value(), escaped));
            if (!changed.equals(value.value())) {
                String quote = value.quoted() ? "\"" : "";
                out.append(text, from, value.start())
                        .append(quote)
                        .append(JsonStringEncoder.getInstance().quoteAsString(changed))
                        .append(quote);
                from = value.end();
            }
        }
        return out.append(text, from, text.length()).toString();
    }

    private String multipart(String body, String boundary, String lineEnd) {
        String delimiter = lineEnd + boundary;
        List<String> parts = new ArrayList<>();
        for (String part : body.split(Pattern.quote(delimiter), -1)) {
            int gap = part.indexOf(lineEnd + lineEnd);
            String head = gap < 0 ? "" : part.substring(0, gap + 2 * lineEnd.length());
            Matcher name = PART_NAME.matcher(head);
            parts.add(head
                    + replace.apply(new Field(
                            Place.OTHER, name.find() ? name.group(1) : "", part.substring(head.length()), false)));
        }
        return String.join(delimiter, parts);
    }

    /** Empty unless the text is JSON objects or arrays. */
    static List<JsonValue> jsonValues(String text) {
        List<JsonValue> values = new ArrayList<>();
        try (JsonParser parser = JSON.createParser(text.toCharArray())) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isScalarValue() && parser.getParsingContext().inRoot()) {
                    return List.of();
                }
                if (token == JsonToken.VALUE_STRING || token.isNumeric()) {
                    int start = (int) parser.currentTokenLocation().getCharOffset();
                    String value = parser.getText();
                    int end = token.isNumeric()
                            ? start + value.length()
                            : (int) parser.currentLocation().getCharOffset();
                    String pointer = parser.getParsingContext().pathAsPointer().toString();
                    values.add(new JsonValue(pointer, value, start, end, !token.isNumeric()));
                }
            }
            return values;
        } catch (IOException notJson) {
            return List.of();
        }
    }

    static String percentEncoded(String text) {
        return Marks.mapLiterals(text, part -> URLEncoder.encode(part, UTF_8).replace("+", "%20"));
    }

    /** A percent sign that starts no escape stands for itself. */
    static String decoded(String text) {
        return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
    }
}

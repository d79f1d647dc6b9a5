package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.api.load.JsonSlot;
import dev.throttlelab.api.load.Placeholders;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Text with {@code {{name}}} placeholders, whose values are escaped to suit the part of the request. */
final class RequestTemplate {

    enum Escaping {
        URL,
        HEADER,
        JSON,
        XML,
        TEXT;

        /** Chooses by the body's content type or, without one, by its first character. */
        static Escaping ofBody(@Nullable String contentType, String body) {
            String type = contentType == null ? "" : contentType.toLowerCase(Locale.ROOT);
            if (type.contains("json") || (type.isEmpty() && body.matches("(?s)\\s*(\\[|\\{(?!\\{)).*"))) {
                return JSON;
            }
            if (type.contains("x-www-form-urlencoded")) {
                return URL;
            }
            return type.contains("xml") ? XML : TEXT;
        }

        /** The slot matters only to JSON. */
        String escape(String value, JsonSlot slot) {
            return switch (this) {
                case URL -> URLEncoder.encode(value, UTF_8).replace("+", "%20");
                case HEADER -> headerSafe(value);
                case JSON -> slot.write(value);
                case XML ->
                    value.replace("&", "&amp;")
                            .replace("<", "&lt;")
                            .replace(">", "&gt;")
                            .replace("\"", "&quot;")
                            .replace("'", "&apos;");
                case TEXT -> value;
            };
        }

        /** A header carries printable ASCII; anything else is percent-encoded. */
        private static String headerSafe(String value) {
            StringBuilder safe = new StringBuilder();
            for (byte b : value.getBytes(UTF_8)) {
                if (b >= ' ' && b < 0x7f) {
                    safe.append((char) b);
                } else {
                    safe.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
                }
            }
            return safe.toString();
        }
    }

    /** A placeholder from {@code start} to {@code end}. Without a variable it stands for two braces. */
    private record Hole(int start, int end, @Nullable LongFunction<String> variable, JsonSlot slot) {}

    private final String text;
    private final Escaping escaping;
    private final List<Hole> holes = new ArrayList<>();

    /** A variable gives its value for a request's index. Placeholders of unknown variables stay as they are. */
    RequestTemplate(String text, Escaping escaping, Map<String, LongFunction<String>> known) {
        this.text = text;
        this.escaping = escaping;
        JsonSlot slot = JsonSlot.VALUE;
        int from = 0;
        Matcher found = Placeholders.PATTERN.matcher(text);
        while (found.find()) {
            String name = found.group(1);
            if (name == null || known.containsKey(name)) {
                slot = escaping == Escaping.JSON ? JsonSlot.of(text, slot, from, found.start(), found.end()) : slot;
                holes.add(new Hole(found.start(), found.end(), name == null ? null : known.get(name), slot));
                from = found.end();
            }
        }
    }

    boolean isFixed() {
        return holes.stream().allMatch(hole -> hole.variable() == null);
    }

    String render(long index) {
        if (holes.isEmpty()) {
            return text;
        }
        StringBuilder filled = new StringBuilder();
        int from = 0;
        for (Hole hole : holes) {
            LongFunction<String> variable = hole.variable();
            filled.append(text, from, hole.start())
                    .append(variable == null ? "{{" : escaping.escape(variable.apply(index), hole.slot()));
            from = hole.end();
        }
        return filled.append(text, from, text.length()).toString();
    }
}

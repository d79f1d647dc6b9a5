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
import java.util.function.Function;
import java.util.function.IntPredicate;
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
                // A header carries printable ASCII.
                case HEADER -> percentEncode(value, b -> b >= ' ' && b < 0x7f);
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
    }

    /** A placeholder from {@code start} to {@code end}. Without a variable it stands for two braces. */
    private record Hole(
            int start, int end, @Nullable Function<Scope, String> variable, Escaping escaping, JsonSlot slot) {}

    private final String text;
    private final List<Hole> holes = new ArrayList<>();

    /** A variable gives its value in a request's scope. Placeholders of unknown variables stay as they are. */
    RequestTemplate(String text, Escaping escaping, Map<String, Function<Scope, String>> known) {
        this.text = text;
        JsonSlot slot = JsonSlot.VALUE;
        int from = 0;
        Matcher found = Placeholders.PATTERN.matcher(text);
        while (found.find()) {
            String name = found.group(1);
            if (name == null || known.containsKey(name)) {
                slot = escaping == Escaping.JSON ? JsonSlot.of(text, slot, from, found.start(), found.end()) : slot;
                holes.add(new Hole(found.start(), found.end(), name == null ? null : known.get(name), escaping, slot));
                from = found.end();
            }
        }
    }

    /** A request's path and query. A placeholder at its very start stands for a link, and not for a part of a path. */
    static RequestTemplate ofTarget(String text, Map<String, Function<Scope, String>> known) {
        RequestTemplate template = new RequestTemplate(text, Escaping.URL, known);
        Hole first = template.holes.isEmpty() ? null : template.holes.get(0);
        Function<Scope, String> link = first == null || first.start() > 0 ? null : first.variable();
        if (first != null && link != null) {

            Function<Scope, String> target = scope -> {
                String value = link.apply(scope);
                String resolved = scope.captured(Captures.asTarget(value));
                return resolved != null ? resolved : Locations.target(value, "/");
            };
            template.holes.set(0, new Hole(0, first.end(), target, Escaping.TEXT, first.slot()));
        }
        return template;
    }

    /** Percent-encodes the bytes of the value that are not safe. */
    static String percentEncode(String value, IntPredicate safe) {
        StringBuilder encoded = new StringBuilder(value.length());
        for (byte b : value.getBytes(UTF_8)) {
            if (safe.test(b)) {
                encoded.append((char) b);
            } else {
                encoded.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
            }
        }
        return encoded.toString();
    }

    boolean isFixed() {
        return holes.stream().allMatch(hole -> hole.variable() == null);
    }

    String render(Scope scope) {
        if (holes.isEmpty()) {
            return text;
        }
        StringBuilder filled = new StringBuilder();
        int from = 0;
        for (Hole hole : holes) {
            Function<Scope, String> variable = hole.variable();
            filled.append(text, from, hole.start())
                    .append(variable == null ? "{{" : hole.escaping().escape(variable.apply(scope), hole.slot()));
            from = hole.end();
        }
        return filled.append(text, from, text.length()).toString();
    }
}

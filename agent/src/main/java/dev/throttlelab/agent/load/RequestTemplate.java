package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Text with {@code {{name}}} placeholders, whose values are escaped to suit the part of the request. */
final class RequestTemplate {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{\\s*([^{}\\s\"]+)\\s*}}");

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

        String escape(String value) {
            return switch (this) {
                case URL -> URLEncoder.encode(value, UTF_8).replace("+", "%20");
                case HEADER -> headerSafe(value);
                case JSON -> new String(JsonStringEncoder.getInstance().quoteAsString(value));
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

    private final List<String> literals = new ArrayList<>();
    private final List<LongFunction<String>> variables = new ArrayList<>();
    private final Escaping escaping;

    /** A variable gives its value for a request's index. Placeholders of unknown variables stay as they are. */
    RequestTemplate(String text, Escaping escaping, Map<String, LongFunction<String>> known) {
        this.escaping = escaping;
        int from = 0;
        Matcher found = PLACEHOLDER.matcher(text);
        while (found.find()) {
            LongFunction<String> variable = known.get(found.group(1));
            if (variable != null) {
                literals.add(text.substring(from, found.start()));
                variables.add(variable);
                from = found.end();
            }
        }
        literals.add(text.substring(from));
    }

    boolean isFixed() {
        return variables.isEmpty();
    }

    String render(long index) {
        StringBuilder text = new StringBuilder(literals.get(0));
        for (int i = 0; i < variables.size(); i++) {
            text.append(escaping.escape(variables.get(i).apply(index))).append(literals.get(i + 1));
        }
        return text.toString();
    }
}

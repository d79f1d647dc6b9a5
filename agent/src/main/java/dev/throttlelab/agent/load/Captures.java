package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.protocol.Capture;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes the values that one of a plan's requests captures from its responses. Any thread may use it. */
final class Captures {
    /** A capture that found nothing. It quotes no response, which may hold secrets. */
    static final class Miss extends Exception {
        private static final long serialVersionUID = 1;

        /** As a kind of failure. */
        final String kind;

        /** The message follows the name of the request. */
        private Miss(String kind, String message) {
            super(message, null, false, false);
            this.kind = Capture.FAILURE_PREFIX + kind;
        }
    }

    private final Map<String, Capture> byName;
    private final Map<String, BodyPattern> patterns = new HashMap<>();
    private final boolean needsBody;

    Captures(Map<String, Capture> captures) {
        byName = new TreeMap<>(captures);
        needsBody = captures.values().stream().anyMatch(capture -> capture.kind() != Capture.Kind.HEADER);
        captures.forEach((name, capture) -> {
            if (capture.kind() == Capture.Kind.PATTERN) {
                patterns.put(name, new BodyPattern(capture.where()));
            } else if (capture.part() != null) {
                patterns.put(name, new BodyPattern(capture.part()));
            }
        });
    }

    /** Beside a captured {@code Location}, the target that it means is kept under this name, which no plan can use. */
    static String asTarget(String location) {
        return "/" + location;
    }

    boolean isEmpty() {
        return byName.isEmpty();
    }

    boolean needsBody() {
        return needsBody;
    }

    boolean hasPattern() {
        return !patterns.isEmpty();
    }

    /** The values by variable, from the response to a request for that target. */
    Map<String, String> from(ReceivedResponse response, String target) throws Miss {
        Map<String, String> found = new HashMap<>(4);
        for (Map.Entry<String, Capture> each : byName.entrySet()) {
            String name = each.getKey();
            Capture capture = each.getValue();
            String value = find(name, capture, response);
            found.put(name, value);
            if (capture.takesLocation()) {
                found.put(asTarget(value), Locations.target(new String(value.getBytes(ISO_8859_1), UTF_8), target));
            }
        }
        return found;
    }

    private String find(String name, Capture capture, ReceivedResponse response) throws Miss {
        String where = capture.where();
        try {
            String value = switch (capture.kind()) {
                case JSON -> text(response.jsonAt(where));
                case HEADER -> {
                    String whole = header(response.headers(where), where);
                    BodyPattern part = patterns.get(name);
                    yield whole == null || part == null ? whole : part.findInHeader(whole);
                }
                case PATTERN -> requireNonNull(patterns.get(name)).find(response);
            };
            if (value != null) {
                return value;
            }
        } catch (ReceivedResponse.UnreadableBody e) {
            String why = name + ", since the body " + e.getMessage();
            throw new Miss(why, "cannot capture " + why);
        }
        String wanted = switch (capture.kind()) {
            case JSON -> "JSON value at " + where;
            case HEADER -> (capture.part() == null ? "" : "match of its pattern in the ") + "header " + where;
            case PATTERN -> "match of its pattern";
        };
        throw new Miss(name, "got a response with no " + wanted + " to capture as " + name);
    }

    private static @Nullable String text(JsonNode node) {
        if (node.isMissingNode() || node.isNull()) {
            return null;
        }
        return node.isValueNode() ? node.asText() : node.toString();
    }

    /** {@code Set-Cookie} is captured as a {@code Cookie} header would carry it: the pairs that last, without attributes. */
    private static @Nullable String header(List<String> values, String name) {
        if (values.isEmpty()) {
            return null;
        }
        return name.equalsIgnoreCase("Set-Cookie")
                ? CookieJar.EMPTY.with(values, "", "/").pairs()
                : values.get(0);
    }
}

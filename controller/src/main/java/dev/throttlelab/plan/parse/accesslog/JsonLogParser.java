package dev.throttlelab.plan.parse.accesslog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.throttlelab.plan.parse.accesslog.LogOptions.Stamp;
import dev.throttlelab.plan.parse.accesslog.LogOptions.Unit;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a line that is a JSON object, by the names that web servers, proxies and logging libraries give its fields. */
final class JsonLogParser {
    private static final int MAX_CACHED_NAMES = 1000;

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();

    /** Each with its names, best first. A name is matched without case or punctuation, after those of the objects around it. */
    private enum Field {
        START("start_time StartUTC"),
        TIME("msec ts @timestamp timestamp time time_iso8601 time_local datetime date"),
        REQUEST("request request_line"),
        METHOD("method request_method http_method verb req.method httpRequest.requestMethod http.request.method"),
        TARGET("request_uri request_url RequestPath req.url httpRequest.requestUrl url.original"),
        PATH("uri url path url.path http.url http.path"),
        QUERY("args query query_string url.query"),
        STATUS("status status_code response_code response_status DownstreamStatus res.statusCode httpRequest.status"
                + " http.response.status_code http_status"),
        SECONDS("request_time duration_s duration_seconds"),
        MILLIS("duration_ms request_time_ms response_time_ms latency_ms elapsed_ms"),
        MICROS("duration_us request_time_us response_time_us"),
        DURATION("duration response_time latency elapsed httpRequest.latency");

        @SuppressWarnings("ImmutableEnumChecker") // The list cannot be changed.
        private final List<String> names;

        Field(String names) {
            this.names =
                    Stream.of(names.split(" ", -1)).map(JsonLogParser::fold).toList();
        }
    }

    /** A name in the log: the field that it gives, if any, and the names inside it. */
    private static final class Name {
        final String folded;
        final Map<String, Name> inner = new HashMap<>();
        final @Nullable Field field;
        final int rank;

        Name(String folded) {
            this.folded = folded;
            this.field = Stream.of(Field.values())
                    .filter(each -> each.names.contains(folded))
                    .findFirst()
                    .orElse(null);
            this.rank = field == null ? 0 : field.names.indexOf(folded);
        }
    }

    private record Value(String text, int rank) {}

    private final TimestampParser times = new TimestampParser();
    private final Name root = new Name("");
    private final Map<Field, Value> found = new EnumMap<>(Field.class);
    private int cachedNames;

    @Nullable
    LogEntry parse(String line) {
        if (!collect(line) && !(line.contains("\\x") && collect(withoutByteEscapes(line)))) {
            return null;
        }
        String start = text(Field.START);
        TimestampParser.Timestamp time = times.any(start != null ? start : requireNonNullElse(text(Field.TIME), ""));
        LogFields.RequestLine request = request();
        if (time == null || request == null) {
            return null;
        }
        Field duration = Field.DURATION;
        Unit unit = null;
        if (found.containsKey(Field.SECONDS)) {
            duration = Field.SECONDS;
            unit = Unit.S;
        } else if (found.containsKey(Field.MILLIS)) {
            duration = Field.MILLIS;
            unit = Unit.MS;
        } else if (found.containsKey(Field.MICROS)) {
            duration = Field.MICROS;
            unit = Unit.US;
        }
        return new LogEntry(
                time,
                request.method(),
                asBytes(request.target(), line),
                LogFields.status(requireNonNullElse(text(Field.STATUS), "")),
                text(duration),
                unit,
                start != null ? Stamp.ARRIVAL : Stamp.COMPLETION);
    }

    /** Returns false if the line is not JSON. */
    private boolean collect(String line) {
        found.clear();
        try (JsonParser json = JSON.createParser(line)) {
            json.nextToken();
            collect(json, root);
            return true;
        } catch (IOException notJson) {
            return false;
        }
    }

    private void collect(JsonParser json, Name object) throws IOException {
        for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
            Name name = object.inner.get(key);
            if (name == null) {
                name = new Name(object.folded + fold(key));
                if (cachedNames < MAX_CACHED_NAMES) {
                    cachedNames++;
                    object.inner.put(key, name);
                }
            }
            JsonToken token = json.nextToken();
            if (token == JsonToken.START_OBJECT) {
                collect(json, name);
            } else if (name.field != null && token.isScalarValue() && token != JsonToken.VALUE_NULL) {
                Value other = found.get(name.field);
                String text = json.getText().trim();
                if (!text.isEmpty() && !text.equals("-") && (other == null || name.rank < other.rank)) {
                    found.put(name.field, new Value(text, name.rank));
                }
            } else {
                json.skipChildren();
            }
        }
    }

    /** The request as it was sent is preferred to a path, which a server may have decoded or rewritten. */
    private LogFields.@Nullable RequestLine request() {
        String method = text(Field.METHOD);
        String target = text(Field.TARGET);
        if (target == null || method == null) {
            String request = text(Field.REQUEST);
            LogFields.RequestLine line = request == null ? null : LogFields.RequestLine.of(request);
            if (line != null) {
                return line;
            }
            target = target == null ? requireNonNullElse(text(Field.PATH), requireNonNullElse(request, "")) : target;
        }
        String query = text(Field.QUERY);
        if (query != null && !target.contains("?")) {
            target += query.startsWith("?") ? query : "?" + query;
        }
        // Without a method a request could be one that changes data, so it is not taken for a GET.
        return method == null ? null : new LogFields.RequestLine(method, target);
    }

    private @Nullable String text(Field field) {
        Value value = found.get(field);
        return value == null ? null : value.text;
    }

    /** Characters outside ASCII are already bytes, unless the line has none and they come from JSON's escapes. */
    private static String asBytes(String target, String line) {
        int highest = 0;
        for (int i = 0; i < target.length(); i++) {
            highest = Math.max(highest, target.charAt(i));
        }
        boolean escaped = highest > 0xff || (highest > 0x7f && line.chars().allMatch(c -> c <= 0x7f));
        return escaped ? new String(target.getBytes(UTF_8), ISO_8859_1) : target;
    }

    /** nginx writes a byte as {@code \xHH}, which is not JSON, unless its format says {@code escape=json}. */
    private static String withoutByteEscapes(String line) {
        return line.replace("\\\\", "%5C").replace("\\x", "%");
    }

    private static String fold(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }
}

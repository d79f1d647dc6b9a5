package dev.throttlelab.input.accesslog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.accesslog.LogOptions.Stamp;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import dev.throttlelab.plan.BadPlanException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a line that is a JSON object, by the names of its keys or by what the user's format says of them. */
final class JsonLogParser {
    private static final int MAX_CACHED_NAMES = 1000;

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();

    /** A server whose plain {@code duration} has a unit by definition, with keys that only it writes. */
    private record Server(String source, Unit unit, String keys) {
        static final Server ENVOY =
                new Server("Envoy's JSON", Unit.MS, "responseflags|upstreamcluster|xenvoyoriginpath");
        static final Server TRAEFIK = new Server("Traefik's JSON", Unit.NS, "startutc|startlocal");
        static final Server CADDY = new Server("Caddy's JSON", Unit.S, "respheaders");
    }

    /** A key of the log, after those of the objects around it, and the keys inside it. */
    private final class Name {
        final Map<String, Name> inner = new HashMap<>();
        final Field field;
        final @Nullable Server server;
        final boolean suggestsMethod;
        final boolean suggestsQuery;

        Name(String path, String key) {
            Field explained = keys.get(FieldNames.fold(key));
            field = explained == null ? FieldNames.field(path) : explained.named(path);
            server = Stream.of(Server.ENVOY, Server.TRAEFIK, Server.CADDY)
                    .filter(each -> FieldNames.fold(path).matches(each.keys))
                    .findFirst()
                    .orElse(null);
            boolean unknown = explained == null && field.role() == Role.OTHER;
            suggestsMethod = unknown && FieldNames.suggestsMethod(key);
            suggestsQuery = unknown && FieldNames.suggestsQuery(key);
        }
    }

    private final Map<String, Field> keys;
    private final FieldValues values;
    private final Name root;
    private int cachedNames;
    private @Nullable Server server;
    private boolean secondLine;
    private @Nullable String unusedMethod;
    private @Nullable String unusedQuery;

    JsonLogParser(Map<String, Field> keys, FieldValues values) {
        this.keys = keys;
        this.values = values;
        root = new Name("", "");
    }

    /** The line that Docker's json-file driver has wrapped, or else the line itself. */
    static String unwrap(String line) {
        if (!line.startsWith("{\"log\":")) {
            return line;
        }
        try (JsonParser json = JSON.createParser(line)) {
            json.nextToken();
            json.nextFieldName();
            String inner = json.nextTextValue();
            return inner == null || !"stream".equals(json.nextFieldName())
                    ? line
                    : asBytes(inner, line).trim();
        } catch (IOException notJson) {
            return line;
        }
    }

    /**
     * Returns whether the line is JSON with a request. Its fields are then in the values.
     *
     * @throws BadPlanException if the request would be read without its method or its query
     */
    boolean parse(String line) {
        if (!collect(line) && !(line.contains("\\x") && collect(withoutByteEscapes(line)))) {
            return false;
        }
        if (secondLine
                || !values.has(Role.TIME)
                || !(values.has(Role.REQUEST) || values.has(Role.TARGET) || values.has(Role.PATH))) {
            return false;
        }
        boolean hasMethod = values.has(Role.METHOD) || values.text(Role.REQUEST).contains(" ");
        if (!hasMethod && unusedMethod != null) {
            throw unused(unusedMethod, "method", "$request_method");
        }
        if (hasMethod && unusedQuery != null && values.mayLackQuery()) {
            throw unused(unusedQuery, "query", "$args");
        }
        values.doubtRivalDurations();
        applyDefinitions();
        // Without a method a request could be one that changes data, so it is not taken for a GET.
        return hasMethod;
    }

    private void applyDefinitions() {
        Field duration = values.field(Role.DURATION);
        String text = values.text(Role.DURATION);
        boolean asContour = isCalled(Role.TIME, "@timestamp")
                && isCalled(Role.STATUS, "response_code")
                && isCalled(Role.DURATION, "duration");
        if (Server.ENVOY.equals(server) || asContour) {
            values.usualStamp = Stamp.ARRIVAL;
        }
        if (server != null) {
            values.source = server.source;
        }
        if (duration == null) {
            return;
        }
        if (Server.CADDY.equals(server)) {
            // It can be set to other units, which it writes as whole numbers.
            values.usualUnit = text.contains(".") || text.contains("e") || text.equals("0") ? Server.CADDY.unit : null;
        } else if (server != null && duration.name().equalsIgnoreCase("duration") && duration.unit() == null) {
            values.put(Field.duration(duration.name(), server.unit, 0), text);
        } else if (FieldNames.isRequestTime(duration) && !LoggedDuration.hasThreeDecimals(text)) {
            // Not as nginx writes it, so the user may know better.
            values.put(Field.duration(duration.name(), null, 0), text);
            values.usualUnit = Unit.S;
        }
    }

    private boolean isCalled(Role role, String name) {
        Field field = values.field(role);
        return field != null && field.name().equals(name);
    }

    private static BadPlanException unused(String name, String what, String variable) {
        String key = LogFields.printable(name.substring(name.lastIndexOf('.') + 1));
        return new BadPlanException("has a field that looks like the " + what + ", under a name that is not known.\n"
                + "  Give the format {\"" + key + "\": \"" + variable + "\"} if it is, or {\"" + key
                + "\": \"$other\"} if not, with " + LogOptions.FORMAT_SETTINGS);
    }

    /** Returns false if the line is not JSON. */
    private boolean collect(String line) {
        values.clear("JSON", Stamp.COMPLETION);
        server = null;
        secondLine = false;
        unusedMethod = null;
        unusedQuery = null;
        try (JsonParser json = JSON.createParser(line)) {
            json.nextToken();
            collect(json, root, line);
            return true;
        } catch (IOException notJson) {
            return false;
        }
    }

    /** Returns whether the object has any key. */
    private boolean collect(JsonParser json, Name object, String line) throws IOException {
        boolean any = false;
        for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
            any = true;
            Name name = name(object, key);
            server = name.server == null ? server : name.server;
            JsonToken token = json.nextToken();
            if (token == JsonToken.START_OBJECT) {
                if (collect(json, name, line) && (name.suggestsQuery || name.field.role() == Role.QUERY)) {
                    unusedQuery = name.field.name();
                }
            } else if (token == null || !token.isScalarValue() || token == JsonToken.VALUE_NULL) {
                json.skipChildren();
            } else if (key.equals("logger")) {
                // Caddy logs a request once more if it fails, or if its proxy is being debugged.
                secondLine = json.getText().startsWith("http.log.error")
                        || json.getText().startsWith("http.handlers.");
            } else if (name.field.role() != Role.OTHER) {
                values.offer(name.field, asBytes(json.getText().trim(), line));
            } else if (name.suggestsQuery && json.getText().contains("=")) {
                unusedQuery = name.field.name();
            } else if (!values.has(Role.METHOD)
                    && (name.suggestsMethod || (json.getTextLength() < 8 && FieldNames.isMethod(json.getText())))) {
                unusedMethod = name.field.name();
            }
        }
        return any;
    }

    private Name name(Name object, String key) {
        Name name = object.inner.get(key);
        if (name == null) {
            String outer = object.field.name();
            name = new Name(outer.isEmpty() ? key : outer + "." + key, key);
            if (cachedNames < MAX_CACHED_NAMES) {
                cachedNames++;
                object.inner.put(key, name);
            }
        }
        return name;
    }

    /** Characters outside ASCII are already bytes, unless the line has none and they come from JSON's escapes. */
    private static String asBytes(String text, String line) {
        int highest = text.chars().max().orElse(0);
        boolean escaped = highest > 0xff || (highest > 0x7f && line.chars().allMatch(c -> c <= 0x7f));
        return escaped ? new String(text.getBytes(UTF_8), ISO_8859_1) : text;
    }

    /** nginx writes a byte as {@code \xHH}, which is not JSON, unless its format says {@code escape=json}. */
    private static String withoutByteEscapes(String line) {
        return line.replace("\\\\", "%5C").replace("\\x", "%");
    }
}

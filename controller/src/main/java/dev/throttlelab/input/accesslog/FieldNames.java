package dev.throttlelab.input.accesslog;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.accesslog.LogOptions.Stamp;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The names that servers and logging libraries give fields. They are matched without case or punctuation. */
final class FieldNames {
    private static final Map<String, Field> KNOWN = new HashMap<>();
    private static final Pattern PUNCTUATION = Pattern.compile("[^a-z0-9]");
    private static final Set<String> METHODS = Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS");

    // Within a role, the best name comes first.
    static {
        add(Field.time("", Stamp.ARRIVAL, 0, 0), "start_time StartUTC StartLocal");
        add(Field.time("", Stamp.COMPLETION, 0, 0), "msec");
        add(Field.of("", Role.TIME), "ts timestamp time time_s time_iso8601");
        add(Field.of("", Role.TIME).withSpaces(1), "time_local datetime date");
        add(Field.time("", Stamp.COMPLETION, 0, 0), "end_time");
        add(Field.of("", Role.REQUEST), "request request_line");
        add(
                Field.of("", Role.METHOD),
                "method request_method http_method verb http_verb req.method httpRequest.requestMethod"
                        + " http.request.method cs-method");
        add(
                Field.of("", Role.TARGET),
                "request_uri request_url req.url httpRequest.requestUrl url.original x-envoy-origin-path");
        add(Field.of("", Role.PATH), "RequestPath uri url path url.path http.url http.path document_uri cs-uri-stem");
        add(
                Field.of("", Role.QUERY),
                "args query query_string url.query request_query uri_query http.query cs-uri-query");
        add(
                Field.of("", Role.STATUS),
                "status status_code response_code response_status DownstreamStatus res.statusCode httpRequest.status"
                        + " http.response.status_code http_status http.status_code elb_status_code sc-status");
        add(Field.duration("", Unit.S, 0), "request_time");
        List<String> durations = List.of("duration", "request_time", "response_time", "latency", "elapsed");
        for (String name : durations) {
            add(Field.duration("", Unit.S, 0), name + "_s " + name + "_sec " + name + "_seconds");
            add(Field.duration("", Unit.MS, 0), name + "_ms " + name + "_millis " + name + "_milliseconds");
            add(Field.duration("", Unit.US, 0), name + "_us " + name + "_micros " + name + "_microseconds");
            add(Field.duration("", Unit.NS, 0), name + "_ns " + name + "_nanos " + name + "_nanoseconds");
        }
        add(Field.duration("", null, 0), "duration response_time latency elapsed httpRequest.latency");
        add(
                new Field("", Role.PHASE, 0, 0, null, Unit.S),
                "request_processing_time target_processing_time backend_processing_time response_processing_time");
    }

    private FieldNames() {}

    private static void add(Field field, String names) {
        for (String name : names.split(" ", -1)) {
            KNOWN.put(fold(name), field.ranked(KNOWN.size()));
        }
    }

    /** The field of that name, which is {@link Role#OTHER} if the name is not known. */
    static Field field(String name) {
        return KNOWN.getOrDefault(fold(name), Field.of("", Role.OTHER)).named(name);
    }

    static String fold(String name) {
        return PUNCTUATION.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
    }

    /** Whether this is nginx's name for the whole duration, which its other times are parts of. */
    static boolean isRequestTime(Field field) {
        return field.rank() == requireNonNull(KNOWN.get("requesttime")).rank();
    }

    /** Whether two durations' names differ at most in their unit, as {@code duration} and {@code duration_ms} do. */
    static boolean nameOneDuration(Field one, Field other) {
        return fold(one.name()).regionMatches(0, fold(other.name()), 0, "latency".length());
    }

    static boolean isMethod(String value) {
        return METHODS.contains(value);
    }

    static boolean suggestsMethod(String name) {
        return fold(name).matches(".*(method|verb)");
    }

    static boolean suggestsQuery(String name) {
        return fold(name).matches(".*(query(str(ing)?|param(eter)?s)?|args|qs|(url|get|search)params)|search");
    }
}

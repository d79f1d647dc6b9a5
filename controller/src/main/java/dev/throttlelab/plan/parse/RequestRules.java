package dev.throttlelab.plan.parse;

import dev.throttlelab.api.load.Placeholders;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.RequestBody;
import dev.throttlelab.plan.parse.keys.RequestKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.keys.TargetUrl;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a plan's requests: their names, bodies, headers, checks and {@code {{name}}} placeholders. */
final class RequestRules {
    private static final int MAX_PLACEHOLDERS = 10_000;
    private static final long MAX_FILLED_BYTES = 16 << 20;

    /** A text with placeholders, and how often it has each variable. */
    private record Use(SourceLocation origin, String key, Map<String, Long> counts) {}

    private final Set<Use> uses = new LinkedHashSet<>();
    private final Map<String, Set<String>> placeholdersByVariable = new HashMap<>();
    private final ProblemList problems;
    private final Set<String> valueNames;
    private final Set<String> known;

    private RequestRules(ProblemList problems, Collection<String> values) {
        this.problems = problems;
        this.valueNames = Set.copyOf(values);
        this.known = new LinkedHashSet<>(values);
    }

    /** Returns the plan's values. The cells differ only in their paths and URLs, since nothing else here can be an axis. */
    static Map<String, LoadOrder.Values> check(List<Settings> cells, ProblemList problems) {
        Settings first = cells.get(0);
        RequestRules rules = new RequestRules(problems, first.namesUnder("load.values"));
        rules.checkRequests(first, LoadKeys.SETUP);
        rules.checkRequests(first, LoadKeys.REQUESTS);
        if (first.isWritten(LoadKeys.PATH) && first.isWritten(LoadKeys.REQUESTS)) {
            problems.add(
                    first.origin(LoadKeys.PATH, LoadKeys.REQUESTS),
                    "load has both path and requests; keep one of them");
        }
        for (Settings cell : cells) {
            Replay replay = cell.find(LoadKeys.REPLAY);
            if (replay != null) {
                replay.headers()
                        .values()
                        .forEach(text -> rules.checkPlaceholders(cell, LoadKeys.REPLAY, "", text.shown()));
            }
            TargetUrl url = cell.find(TargetKeys.URL);
            rules.checkPlaceholders(cell, LoadKeys.PATH, "", cell.find(LoadKeys.PATH));
            rules.checkPlaceholders(cell, TargetKeys.URL, "", url == null ? null : url.path());
        }
        Map<String, LoadOrder.Values> values = rules.readValues(first);
        rules.checkFilledSizes(values);
        return values;
    }

    /** Checks that each cell's client certificate can be used. */
    static void checkTls(List<Settings> cells, RequestBuilder requests, ProblemList problems) {
        for (Settings cell : cells) {
            if (cell.isWritten(LoadKeys.TLS_KEY) && !cell.isWritten(LoadKeys.TLS_CERT)) {
                problems.add(cell.origin(LoadKeys.TLS_KEY), "load.tls.key needs its certificate; add load.tls.cert");
            } else if (!cell.isInvalid(LoadKeys.TLS_KEY)) {
                try {
                    requests.tls(cell);
                } catch (BadPlanException e) {
                    problems.add(cell.origin(LoadKeys.TLS_KEY, LoadKeys.TLS_CERT), "load.tls: " + e.getMessage());
                }
            }
        }
    }

    private Map<String, LoadOrder.Values> readValues(Settings cell) {
        Map<String, LoadOrder.Values> values = new LinkedHashMap<>();
        cell.map(LoadKeys.VALUES).forEach((name, source) -> {
            try {
                values.put(name, source.read(name, placeholdersByVariable.getOrDefault(name, Set.of())));
            } catch (BadPlanException e) {
                problems.add(
                        cell.origin(LoadKeys.VALUES.named(name)),
                        LoadKeys.VALUES.named(name).name() + ": " + e.getMessage());
            }
        });
        return Collections.unmodifiableMap(values);
    }

    private void checkFilledSizes(Map<String, LoadOrder.Values> values) {
        Map<String, Integer> longest = new HashMap<>();
        values.forEach((name, each) ->
                longest.put(name, each.rows() == null ? 0 : each.rows().longestCell()));
        for (Use use : uses) {
            long bytes = use.counts().entrySet().stream()
                    .mapToLong(count -> count.getValue() * longest.getOrDefault(count.getKey(), 0))
                    .sum();
            if (bytes > MAX_FILLED_BYTES) {
                problems.add(
                        use.origin(),
                        use.key() + ": its values can add up to more than the limit of " + Units.size(MAX_FILLED_BYTES)
                                + "; use fewer or shorter ones");
            }
        }
    }

    private void checkRequests(Settings cell, Key<List<Settings>> list) {
        String prefix = list.name() + ".";
        Set<String> names = new HashSet<>();
        for (Settings entry : cell.list(list)) {
            String name = entry.find(RequestKeys.NAME);
            if (name != null && !names.add(name)) {
                problems.add(
                        entry.origin(RequestKeys.NAME),
                        list.name() + ": two requests are named " + Spelling.quote(name) + "; rename one");
            }
            if (entry.isWritten(RequestKeys.BODY) && entry.isWritten(RequestKeys.BODY_FILE)) {
                problems.add(
                        entry.origin(RequestKeys.BODY_FILE),
                        list.name() + ": a request has both body and body_file; keep one of them");
            }
            checkPlaceholders(entry, RequestKeys.PATH, prefix, entry.find(RequestKeys.PATH));
            for (Key<RequestBody> key : List.of(RequestKeys.BODY, RequestKeys.BODY_FILE)) {
                RequestBody body = entry.find(key);
                SecretText text = body == null ? null : body.text();
                checkPlaceholders(entry, key, prefix, text == null ? null : text.shown());
            }
            checkHeaders(entry, prefix);
            checkChecks(entry, prefix);
            for (String captured : entry.namesUnder("capture")) {
                if (cell.value(LoadKeys.VALUES.named(captured).name()) != null) {
                    problems.add(
                            entry.origin(RequestKeys.CAPTURE.named(captured)),
                            prefix + "capture: " + captured + " is also under load.values; rename one");
                }
                known.add(captured);
            }
        }
    }

    private void checkChecks(Settings entry, String prefix) {
        entry.list(RequestKeys.CHECK_CONTAINS)
                .forEach(text -> checkPlaceholders(entry, RequestKeys.CHECK_CONTAINS, prefix, text.shown()));
        for (Key<SecretText> key : List.of(RequestKeys.CHECK_JSON, RequestKeys.CHECK_HEADER)) {
            entry.map(key).forEach((name, text) -> checkPlaceholders(entry, key.named(name), prefix, text.shown()));
        }
        boolean readsBody = entry.isWritten(RequestKeys.CHECK_CONTAINS)
                || !entry.map(RequestKeys.CHECK_JSON).isEmpty();
        if (readsBody && "HEAD".equals(entry.find(RequestKeys.METHOD))) {
            problems.add(
                    entry.origin(RequestKeys.METHOD), prefix + "check: a HEAD request gets no body to check; use GET");
        }
    }

    private void checkHeaders(Settings entry, String prefix) {
        Set<String> seen = new HashSet<>();
        entry.map(RequestKeys.HEADERS).forEach((name, value) -> {
            Key<SecretText> header = RequestKeys.HEADERS.named(name);
            if (!seen.add(name.toLowerCase(Locale.ROOT))) {
                problems.add(
                        entry.origin(header),
                        prefix + header.name() + " is given twice, in different case; keep one of them");
            }
            checkPlaceholders(entry, header, prefix, value.shown());
        });
    }

    private void checkPlaceholders(Settings settings, Key<?> key, String prefix, @Nullable String text) {
        if (text == null || !text.contains("{{")) {
            return;
        }
        SourceLocation origin = settings.origin(key);
        long placeholders = Placeholders.PATTERN.matcher(text).results().count();
        if (placeholders > MAX_PLACEHOLDERS) {
            problems.add(
                    origin, prefix + key.name() + " has more than the limit of " + MAX_PLACEHOLDERS + " placeholders");
            return;
        }
        Map<String, Long> counts = new HashMap<>();
        Placeholders.names(text).forEach(name -> {
            String variable = Placeholders.variable(name);
            if (known.contains(name) || valueNames.contains(variable)) {
                placeholdersByVariable
                        .computeIfAbsent(variable, any -> new LinkedHashSet<>())
                        .add(name);
                counts.merge(variable, 1L, Long::sum);
            } else {
                problems.add(origin, prefix + key.name() + ": {{" + name + "}} has no value; " + advice(name));
            }
        });
        uses.add(new Use(origin, prefix + key.name(), counts));
    }

    private String advice(String name) {
        String variable = Placeholders.variable(name);
        if (known.contains(variable)) {
            return "a capture has no columns";
        }
        return Spelling.nearest(variable, known)
                .map(near -> "did you mean {{" + near + name.substring(variable.length()) + "}}?")
                .orElse(
                        "add it to load.values, or capture it in an earlier setup request; {{{{ sends the braces themselves");
    }
}

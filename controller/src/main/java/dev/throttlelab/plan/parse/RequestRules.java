package dev.throttlelab.plan.parse;

import dev.throttlelab.api.load.Placeholders;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.keys.FormBody;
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
import java.util.stream.Stream;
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

    /** What the requests before the one being checked have captured; null where that could not be read. */
    private final Map<String, @Nullable Capture> captured = new LinkedHashMap<>();

    private final Set<String> capturedBySteps = new HashSet<>();

    private RequestRules(ProblemList problems, Collection<String> values) {
        this.problems = problems;
        this.valueNames = new LinkedHashSet<>(values);
    }

    /** Returns the plan's values. The cells differ only in their paths and URLs, since nothing else here can be an axis. */
    static Map<String, LoadOrder.Values> check(List<Settings> cells, ProblemList problems) {
        Settings first = cells.get(0);
        RequestRules rules = new RequestRules(problems, first.namesUnder("load.values"));
        rules.checkRequests(LoadKeys.SETUP.name(), first.list(LoadKeys.SETUP), new HashSet<>());
        rules.checkRequests(LoadKeys.REQUESTS.name(), first.list(LoadKeys.REQUESTS), new HashSet<>());
        rules.checkJourneys(first);
        checkOneSource(first, problems);
        for (Settings cell : cells) {
            Replay replay = cell.find(LoadKeys.REPLAY);
            if (replay != null) {
                replay.headers()
                        .values()
                        .forEach(text -> rules.checkPlaceholders(cell, LoadKeys.REPLAY, "", text.shown()));
            }
            TargetUrl url = cell.find(TargetKeys.URL);
            rules.checkPath(cell, LoadKeys.PATH, "");
            if (cell.find(LoadKeys.SETUP_EVERY) != null
                    && cell.list(LoadKeys.SETUP).isEmpty()
                    && !cell.isInvalid(LoadKeys.SETUP)) {
                problems.add(
                        cell.origin(LoadKeys.SETUP_EVERY),
                        "load.setup_every has nothing to repeat; add load.setup, or remove it");
            }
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

    private static void checkOneSource(Settings cell, ProblemList problems) {
        List<Key<?>> given = Stream.<Key<?>>of(LoadKeys.PATH, LoadKeys.REQUESTS, LoadKeys.JOURNEYS)
                .filter(cell::isWritten)
                .toList();
        if (given.size() > 1) {
            problems.add(
                    cell.origin(given.get(0), given.get(1)),
                    ("load has both " + given.get(0).name() + " and "
                                            + given.get(1).name())
                                    .replace("load.", "")
                            + "; keep one of them"
                            + (cell.isWritten(LoadKeys.JOURNEYS)
                                    ? ". A single request can be a journey of one step"
                                    : ""));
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

    /** Each journey starts from what the setup captured. */
    private void checkJourneys(Settings cell) {
        JourneySection.check(cell, problems);
        JourneySection.requests(cell).forEach(step -> capturedBySteps.addAll(step.namesUnder("capture")));
        Map<String, @Nullable Capture> bySetup = new LinkedHashMap<>(captured);
        Set<String> names = new HashSet<>();
        for (Settings journey : cell.list(LoadKeys.JOURNEYS)) {
            checkRequests(LoadKeys.JOURNEYS.name() + ".steps", JourneySection.requestsOf(journey), names);
            captured.clear();
            captured.putAll(bySetup);
        }
    }

    /** {@code names} has those that are taken, and gains the entries'. */
    private void checkRequests(String list, List<Settings> entries, Set<String> names) {
        String prefix = list + ".";
        for (Settings entry : entries) {
            String name = entry.find(RequestKeys.NAME);
            if (name != null && !names.add(name)) {
                problems.add(
                        entry.origin(RequestKeys.NAME),
                        list + ": two requests are named " + Spelling.quote(name) + "; rename one");
            }
            if (entry.isWritten(RequestKeys.BODY) && entry.isWritten(RequestKeys.BODY_FILE)) {
                problems.add(
                        entry.origin(RequestKeys.BODY_FILE),
                        list + ": a request has both body and body_file; keep one of them");
            }
            checkPath(entry, RequestKeys.PATH, prefix);
            checkForm(entry, prefix);
            for (Key<RequestBody> key : List.of(RequestKeys.BODY, RequestKeys.BODY_FILE)) {
                RequestBody body = entry.find(key);
                SecretText text = body == null ? null : body.text();
                checkPlaceholders(entry, key, prefix, text == null ? null : text.shown());
            }
            checkHeaders(entry, prefix);
            checkChecks(entry, prefix);
            checkCaptures(entry, prefix);
        }
    }

    private void checkPath(Settings settings, Key<String> key, String prefix) {
        String path = settings.find(key);
        checkPlaceholders(settings, key, prefix, path);
        captured.forEach((name, capture) -> {
            boolean isLocation = capture != null && capture.takesLocation();
            if (isLocation && path != null && path.startsWith("/{{" + name + "}}")) {
                problems.add(
                        settings.origin(key),
                        prefix + key.name() + ": after a slash, the Location in {{" + name
                                + "}} would be encoded as one segment; to send it as the path, write '{{" + name
                                + "}}' without the slash");
            }
        });
    }

    private void checkForm(Settings entry, String prefix) {
        RequestBody body = entry.find(RequestKeys.BODY);
        if (body != null && body.isJson() && body.form() == null && FormBody.isAskedBy(entry)) {
            problems.add(
                    entry.origin(RequestKeys.BODY),
                    prefix + "body: a form has only names with values; write a flat map, such as {'user[name]': demo}");
        }
    }

    private void checkCaptures(Settings entry, String prefix) {
        for (String name : entry.namesUnder("capture")) {
            Key<Capture> key = RequestKeys.CAPTURE.named(name);
            Capture capture = entry.find(key);
            if (valueNames.contains(name)) {
                problems.add(entry.origin(key), prefix + "capture: " + name + " is also under load.values; rename one");
            }
            if (capture != null
                    && capture.kind() != Capture.Kind.HEADER
                    && "HEAD".equals(entry.find(RequestKeys.METHOD))) {
                problems.add(
                        entry.origin(key),
                        prefix + key.name() + ": a HEAD request gets no body to capture from; use GET");
            }
            captured.put(name, capture);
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
            if (captured.containsKey(name) || valueNames.contains(variable)) {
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
        if (captured.containsKey(variable)) {
            return "a capture has no columns";
        }
        if (capturedBySteps.contains(variable)) {
            return "a capture serves only the later steps of its own journey; capture it in an earlier step of this one, or in load.setup";
        }
        List<String> known =
                Stream.concat(valueNames.stream(), captured.keySet().stream()).toList();
        return Spelling.nearest(variable, known)
                .map(near -> "did you mean {{" + near + name.substring(variable.length()) + "}}?")
                .orElse(
                        "add it to load.values, or capture it in an earlier step or setup request; {{{{ sends the braces themselves");
    }
}

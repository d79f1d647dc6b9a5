package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.Keys.OfRequest;
import dev.throttlelab.plan.parse.keys.Placeholders;
import dev.throttlelab.plan.parse.keys.RequestBody;
import dev.throttlelab.plan.parse.keys.TargetUrl;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a plan's requests: their names, bodies, headers and {@code {{name}}} placeholders. */
final class RequestRules {
    private final ProblemList problems;
    private final Set<String> known;

    private RequestRules(ProblemList problems, Collection<String> values) {
        this.problems = problems;
        this.known = new LinkedHashSet<>(values);
    }

    /** The cells differ only in their paths and URLs, since nothing else here can be an axis. */
    static void check(List<Settings> cells, ProblemList problems) {
        Settings first = cells.get(0);
        RequestRules rules = new RequestRules(problems, first.namesUnder("load.values"));
        rules.checkRequests(first, Keys.SETUP);
        rules.checkRequests(first, Keys.REQUESTS);
        if (first.isWritten(Keys.PATH) && first.isWritten(Keys.REQUESTS)) {
            problems.add(first.origin(Keys.PATH, Keys.REQUESTS), "load has both path and requests; keep one of them");
        }
        for (Settings cell : cells) {
            Replay replay = cell.find(Keys.REPLAY);
            if (replay != null) {
                replay.headers().values().forEach(text -> rules.checkPlaceholders(cell, Keys.REPLAY, "", text.shown()));
            }
            TargetUrl url = cell.find(Keys.URL);
            rules.checkPlaceholders(cell, Keys.PATH, "", cell.find(Keys.PATH));
            rules.checkPlaceholders(cell, Keys.URL, "", url == null ? null : url.path());
        }
    }

    private void checkRequests(Settings cell, Key<List<Settings>> list) {
        String prefix = list.name() + ".";
        Set<String> names = new HashSet<>();
        for (Settings entry : cell.list(list)) {
            String name = entry.find(OfRequest.NAME);
            if (name != null && !names.add(name)) {
                problems.add(
                        entry.origin(OfRequest.NAME),
                        list.name() + ": two requests are named " + Spelling.quote(name) + "; rename one");
            }
            if (entry.isWritten(OfRequest.BODY) && entry.isWritten(OfRequest.BODY_FILE)) {
                problems.add(
                        entry.origin(OfRequest.BODY_FILE),
                        list.name() + ": a request has both body and body_file; keep one of them");
            }
            checkPlaceholders(entry, OfRequest.PATH, prefix, entry.find(OfRequest.PATH));
            for (Key<RequestBody> key : List.of(OfRequest.BODY, OfRequest.BODY_FILE)) {
                RequestBody body = entry.find(key);
                SecretText text = body == null ? null : body.text();
                checkPlaceholders(entry, key, prefix, text == null ? null : text.shown());
            }
            checkHeaders(entry, prefix);
            for (String captured : entry.namesUnder("capture")) {
                if (cell.value(Keys.VALUES.named(captured).name()) != null) {
                    problems.add(
                            entry.origin(OfRequest.CAPTURE.named(captured)),
                            prefix + "capture: " + captured + " is also under load.values; rename one");
                }
                known.add(captured);
            }
        }
    }

    private void checkHeaders(Settings entry, String prefix) {
        Set<String> seen = new HashSet<>();
        entry.map(OfRequest.HEADERS).forEach((name, value) -> {
            Key<SecretText> header = OfRequest.HEADERS.named(name);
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
        Placeholders.names(text)
                .filter(name -> !known.contains(name))
                .forEach(name -> problems.add(
                        settings.origin(key),
                        prefix + key.name() + ": {{" + name + "}} has no value; "
                                + Spelling.nearest(name, known)
                                        .map(near -> "did you mean {{" + near + "}}?")
                                        .orElse("add it to load.values, or capture it in an earlier setup request")));
    }
}

package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.Keys.OfRequest;
import dev.throttlelab.plan.parse.keys.RequestBody;
import dev.throttlelab.plan.parse.keys.TargetUrl;
import dev.throttlelab.plan.parse.schema.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a cell's requests from what its plan wrote under {@code load} and in its URL. */
final class RequestBuilder {
    private RequestBuilder() {}

    static List<Load.Request> ofLoad(Settings cell) {
        TargetUrl url = cell.find(Keys.URL);
        Replay replay = cell.find(Keys.REPLAY);
        if (replay != null && !replay.log().header().groups().isEmpty()) {
            // The driver puts each logged request's own path in place of the slash.
            return replay.log().header().groups().stream()
                    .map(group -> plain(group.name(), group.method(), "/", headers(replay.headers(), false, url)))
                    .toList();
        }
        if (!cell.list(Keys.REQUESTS).isEmpty()) {
            return build(cell.list(Keys.REQUESTS), url);
        }
        String path = cell.find(Keys.PATH);
        String own = url == null || url.path().isEmpty() ? "/" : url.path();
        String resolved = path == null ? own : url == null ? path : url.resolve(path);
        return List.of(plain(requireNonNullElse(path, own), "GET", resolved, headers(Map.of(), false, url)));
    }

    private static Load.Request plain(String name, String method, String path, Map<String, SecretText> headers) {
        return new Load.Request(name, method, path, headers, null, null, 1, Set.of(), Map.of());
    }

    static List<Load.Request> ofSetup(Settings cell) {
        return build(cell.list(Keys.SETUP), cell.find(Keys.URL));
    }

    private static List<Load.Request> build(List<Settings> entries, @Nullable TargetUrl url) {
        Set<String> taken = entries.stream()
                .map(entry -> entry.find(OfRequest.NAME))
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(HashSet::new));
        List<Load.Request> requests = new ArrayList<>();
        for (Settings entry : entries) {
            String method = entry.get(OfRequest.METHOD);
            String path = entry.get(OfRequest.PATH);
            String name = entry.find(OfRequest.NAME);
            RequestBody body = Optional.ofNullable(entry.find(OfRequest.BODY))
                    .orElse(requireNonNullElse(entry.find(OfRequest.BODY_FILE), new RequestBody(null, null, false)));
            requests.add(new Load.Request(
                    name != null ? name : uniqueName(method.equals("GET") ? path : method + " " + path, taken),
                    method,
                    url == null ? path : url.resolve(path),
                    headers(entry.map(OfRequest.HEADERS), body.isJson(), url),
                    body.text(),
                    body.binary(),
                    requireNonNullElse(entry.find(OfRequest.WEIGHT), 1.0),
                    Collections.unmodifiableSet(new TreeSet<>(entry.list(OfRequest.EXPECT))),
                    entry.map(OfRequest.CAPTURE)));
        }
        return List.copyOf(requests);
    }

    private static String uniqueName(String wanted, Set<String> taken) {
        String name = wanted;
        for (int copy = 2; !taken.add(name); copy++) {
            name = wanted + " #" + copy;
        }
        return name;
    }

    private static Map<String, SecretText> headers(
            Map<String, SecretText> written, boolean json, @Nullable TargetUrl url) {
        Map<String, SecretText> headers = new LinkedHashMap<>(written);
        if (json) {
            addIfAbsent(headers, "Content-Type", SecretText.plain("application/json"));
        }
        if (url != null && url.authorization() != null) {
            addIfAbsent(headers, "Authorization", url.authorization());
        }
        return Collections.unmodifiableMap(headers);
    }

    private static void addIfAbsent(Map<String, SecretText> headers, String name, SecretText value) {
        if (headers.keySet().stream().noneMatch(name::equalsIgnoreCase)) {
            headers.put(name, value);
        }
    }
}

package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ResponseCheck;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.GrpcCall;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.keys.FormBody;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.PemFiles;
import dev.throttlelab.plan.parse.keys.RequestBody;
import dev.throttlelab.plan.parse.keys.RequestKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.keys.TargetUrl;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.InputFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Makes the requests of a plan's cells from what it wrote under {@code load} and in its URL. Cells share what is alike. */
final class RequestBuilder {
    private static final int MAX_REQUESTS = 200_000;

    /** All that a list of requests depends on and that can differ between cells. */
    private record Variant(
            String list,
            @Nullable String prefix,
            @Nullable SecretText authorization,
            @Nullable InputFile proto) {}

    final Map<String, LoadOrder.Values> values;

    private final Map<Variant, List<Load.Request>> built = new HashMap<>();
    private final Map<List<PemFiles.Pem>, Endpoint.ClientCertificate> certificates = new HashMap<>();
    private int count;

    RequestBuilder(Map<String, LoadOrder.Values> values) {
        this.values = values;
    }

    Load.@Nullable Tls tls(Settings cell) {
        if (!cell.isOn(LoadKeys.TLS)) {
            return null;
        }
        PemFiles.Pem cert = cell.find(LoadKeys.TLS_CERT);
        Endpoint.ClientCertificate client = cert == null
                ? null
                : certificates.computeIfAbsent(
                        List.of(cert, requireNonNullElse(cell.find(LoadKeys.TLS_KEY), cert)),
                        pair -> PemFiles.clientCertificate(pair.get(0), pair.get(1)));
        return new Load.Tls(
                cell.find(LoadKeys.TLS_CA),
                cell.get(LoadKeys.TLS_INSECURE),
                cell.find(LoadKeys.TLS_SERVER_NAME),
                client);
    }

    List<Load.Request> ofLoad(Settings cell) {
        TargetUrl url = cell.find(TargetKeys.URL);
        Replay replay = cell.find(LoadKeys.REPLAY);
        if (replay != null && replay.hasPaths()) {
            return replay.requests(headers(replay.headers(), false, url));
        }
        if (cell.isWritten(LoadKeys.JOURNEYS)) {
            return shared(cell, LoadKeys.JOURNEYS, () -> JourneySection.requests(cell));
        }
        if (!cell.list(LoadKeys.REQUESTS).isEmpty()) {
            return shared(cell, LoadKeys.REQUESTS, () -> cell.list(LoadKeys.REQUESTS));
        }
        String path = cell.find(LoadKeys.PATH);
        String own = url == null || url.path().isEmpty() ? "/" : url.path();
        String resolved = path == null ? own : url == null ? path : url.resolve(path);
        String name = path != null
                ? cell.text(LoadKeys.PATH.name())
                : url == null || url.shownPath().isEmpty() ? "/" : url.shownPath();
        return List.of(Load.Request.plain(name, "GET", resolved, headers(Map.of(), false, url), 1));
    }

    List<Load.Request> ofSetup(Settings cell) {
        return shared(cell, LoadKeys.SETUP, () -> cell.list(LoadKeys.SETUP));
    }

    private List<Load.Request> shared(Settings cell, Key<?> list, Supplier<List<Settings>> source) {
        TargetUrl url = cell.find(TargetKeys.URL);
        InputFile proto = cell.find(LoadKeys.PROTO);
        Variant variant = new Variant(
                list.name(), url == null ? null : url.path(), url == null ? null : url.authorization(), proto);
        return built.computeIfAbsent(variant, key -> {
            List<Settings> entries = source.get();
            count += entries.size();
            if (count > MAX_REQUESTS) {
                throw new BadPlanException("the plan's requests under each of its URLs are more than the limit of "
                        + MAX_REQUESTS + "; split the plan");
            }
            return build(entries, url, proto);
        });
    }

    private static List<Load.Request> build(
            List<Settings> entries, @Nullable TargetUrl url, @Nullable InputFile proto) {
        Set<String> taken = entries.stream()
                .filter(entry -> entry.find(RequestKeys.NAME) != null)
                .map(entry -> entry.text(RequestKeys.NAME.name()))
                .collect(Collectors.toCollection(HashSet::new));
        List<Load.Request> requests = new ArrayList<>();
        for (Settings entry : entries) {
            GrpcCall call = GrpcSection.call(entry, proto);
            String method = call != null ? "POST" : entry.get(RequestKeys.METHOD);
            String path = entry.get(RequestKeys.PATH);
            RequestBody body = Optional.ofNullable(entry.find(RequestKeys.BODY))
                    .orElse(requireNonNullElse(entry.find(RequestKeys.BODY_FILE), RequestBody.NONE));
            boolean isForm = body.isJson() && FormBody.isAskedBy(entry);
            requests.add(new Load.Request(
                    name(entry, taken),
                    method,
                    call != null ? "/" + call.method() : url == null ? path : url.resolve(path),
                    headers(entry.map(RequestKeys.HEADERS), body.isJson() && call == null, url),
                    isForm ? body.form() : body.text(),
                    body.binary(),
                    requireNonNullElse(entry.find(RequestKeys.WEIGHT), 1.0),
                    Collections.unmodifiableSet(new TreeSet<>(entry.list(RequestKeys.EXPECT))),
                    entry.map(RequestKeys.CAPTURE),
                    checks(entry),
                    call));
        }
        return List.copyOf(requests);
    }

    /** Headers come first, since a wrong type of content explains a miss in the body. */
    private static List<ResponseCheck> checks(Settings entry) {
        List<ResponseCheck> checks = new ArrayList<>();
        entry.map(RequestKeys.CHECK_HEADER).forEach((name, text) -> {
            String shown = "header " + name + " is " + Spelling.quote(text.shown());
            checks.add(new ResponseCheck(ResponseCheck.Kind.HEADER, name, text.value(), shown));
        });
        for (SecretText text : entry.list(RequestKeys.CHECK_CONTAINS)) {
            String shown = "contains " + Spelling.quote(text.shown());
            checks.add(new ResponseCheck(ResponseCheck.Kind.CONTAINS, "", text.value(), shown));
        }
        entry.map(RequestKeys.CHECK_JSON).forEach((pointer, text) -> {
            String shown = "json " + pointer + " is " + StringUtils.abbreviate(text.shown(), 80);
            checks.add(new ResponseCheck(ResponseCheck.Kind.JSON, pointer, text.value(), shown));
        });
        return List.copyOf(checks);
    }

    /** A name is stored and printed, so it is made of the entry's texts, and not of its values. */
    private static String name(Settings entry, Set<String> taken) {
        if (entry.find(RequestKeys.NAME) != null) {
            return entry.text(RequestKeys.NAME.name());
        }
        String method = entry.text(RequestKeys.METHOD.name());
        String wanted = entry.isWritten(RequestKeys.GRPC)
                ? entry.text(RequestKeys.GRPC.name())
                : (method.equals("GET") ? "" : method + " ") + entry.text(RequestKeys.PATH.name());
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

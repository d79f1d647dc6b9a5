package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.agent.load.RequestTemplate.Escaping;
import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Builds the messages for one of a plan's requests, with the values that each index draws. */
final class RequestFactory {
    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE");

    /** By the text or bytes of an order, so that all replicas share one copy for as long as the order lives. */
    private static final Map<Object, ByteBuffer> FIXED_BODIES = Collections.synchronizedMap(new WeakHashMap<>());

    private final LoadOrder.Request request;
    private final ResponseChecker checker;
    private final RequestTemplate path;
    private final Map<String, RequestTemplate> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final @Nullable RequestTemplate body;
    private final @Nullable ByteBuffer fixedBody;
    private final @Nullable OutboundRequest fixed;

    RequestFactory(LoadOrder.Request request, Endpoint endpoint, Map<String, LongFunction<String>> variables) {
        this.request = request;
        this.checker = new ResponseChecker(request.checks(), variables);
        this.path = new RequestTemplate(request.path(), Escaping.URL, variables);
        request.headers()
                .forEach((name, value) -> headers.put(name, new RequestTemplate(value, Escaping.HEADER, variables)));
        headers.putIfAbsent("User-Agent", new RequestTemplate("throttlelab", Escaping.HEADER, Map.of()));
        headers.putIfAbsent("Host", new RequestTemplate(endpoint.authority(), Escaping.HEADER, Map.of()));
        RequestTemplate type = headers.get("Content-Type");
        String text = request.body();
        RequestTemplate template = text == null
                ? null
                : new RequestTemplate(text, Escaping.ofBody(type == null ? null : type.render(0), text), variables);
        this.body = template == null || template.isFixed() ? null : template;
        byte[] bytes = request.binaryBody();
        if (bytes != null) {
            this.fixedBody = FIXED_BODIES.computeIfAbsent(bytes, key -> OutboundRequest.offHeap(bytes));
        } else if (template != null && template.isFixed()) {
            this.fixedBody = FIXED_BODIES.computeIfAbsent(
                    text, key -> OutboundRequest.offHeap(template.render(0).getBytes(UTF_8)));
        } else {
            this.fixedBody = null;
        }
        this.fixed = body == null && path.isFixed() && headers.values().stream().allMatch(RequestTemplate::isFixed)
                ? render(0).forReuse()
                : null;
    }

    /** A factory for each of the order's requests, in the plan's order. */
    static List<RequestFactory> ofAll(LoadOrder order, Endpoint endpoint, Map<String, String> captures, long seed) {
        Map<String, LongFunction<String>> variables = variables(order.values(), captures, seed);
        return order.requests().stream()
                .map(request -> new RequestFactory(request, endpoint, variables))
                .toList();
    }

    /** The plan's values as seeded draws, and captures as constants. A name has one value or row throughout a request. */
    static Map<String, LongFunction<String>> variables(
            Map<String, LoadOrder.Values> values, Map<String, String> captures, long seed) {
        Map<String, LongFunction<String>> variables = new HashMap<>();
        values.forEach((name, source) -> {
            long stream = IndexedRandom.bits(~seed, name.hashCode());
            source.columnsByPlaceholder(name)
                    .forEach((placeholder, column) -> variables.put(
                            placeholder, index -> source.pick(IndexedRandom.bits(stream, index), column)));
        });
        captures.forEach((name, value) -> variables.put(name, index -> value));
        return variables;
    }

    OutboundRequest message(long index) {
        return fixed != null ? fixed : render(index);
    }

    ResponseChecker checker() {
        return checker;
    }

    boolean accepts(int status) {
        return isExpected(request, status);
    }

    static boolean isExpected(LoadOrder.Request request, int status) {
        Set<Integer> expected = request.expect();
        return expected.isEmpty() ? status / 100 == 2 || status == 304 : expected.contains(status);
    }

    boolean isIdempotent() {
        return IDEMPOTENT.contains(request.method());
    }

    private OutboundRequest render(long index) {
        Map<String, String> rendered = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        // A character is written as one byte, so this sends the plan's own text as UTF-8.
        headers.forEach((name, value) ->
                rendered.put(name, new String(value.render(index).getBytes(UTF_8), ISO_8859_1)));
        String authority = requireNonNull(rendered.remove("Host"));
        return new OutboundRequest(
                request.method(),
                path.render(index),
                authority,
                rendered,
                body == null ? fixedBody : ByteBuffer.wrap(body.render(index).getBytes(UTF_8)),
                null);
    }
}

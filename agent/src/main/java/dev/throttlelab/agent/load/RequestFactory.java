package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.agent.load.RequestTemplate.Escaping;
import dev.throttlelab.api.grpc.GrpcFrames;
import dev.throttlelab.api.grpc.GrpcStatus;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds the messages for one of a plan's requests, with the values and cookies of each scope. */
final class RequestFactory {
    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE");

    /** They concern one hop of HTTP/1.1, and an HTTP/2 server must refuse a request that has one. */
    private static final List<String> CONNECTION_HEADERS =
            List.of("Connection", "Keep-Alive", "Proxy-Connection", "Transfer-Encoding", "Upgrade", "HTTP2-Settings");

    /** By the text or bytes of an order, so that all replicas share one copy for as long as the order lives. */
    private static final Map<Object, ByteBuffer> FIXED_BODIES = Collections.synchronizedMap(new WeakHashMap<>());

    private final LoadOrder.Request request;
    private final ResponseChecker checker;
    private final Captures captures;
    private final @Nullable GrpcCodec codec;
    private final boolean namesHost;
    private final RequestTemplate path;
    private final Map<String, RequestTemplate> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final @Nullable RequestTemplate body;
    private final @Nullable ByteBuffer fixedBody;
    private final @Nullable OutboundRequest fixed;

    /** Holds the head of every message, but for the target, if no header has a placeholder. */
    private final @Nullable OutboundRequest fixedHead;

    /** A placeholder in the content type is filled from {@code example} to learn how the body is escaped. */
    RequestFactory(
            LoadOrder.Request request,
            Endpoint endpoint,
            Map<String, Function<Scope, String>> variables,
            Scope example,
            byte @Nullable [] descriptors) {
        this.request = request;
        this.codec = GrpcCodec.of(request, descriptors);
        this.checker = new ResponseChecker(request.checks(), variables);
        this.captures = new Captures(request.captures());
        this.path = RequestTemplate.ofTarget(request.path(), variables);
        request.headers()
                .forEach((name, value) -> headers.put(name, new RequestTemplate(value, Escaping.HEADER, variables)));
        if (endpoint.http2()) {
            dropConnectionHeaders(example);
        }
        this.namesHost = headers.containsKey("Host");
        headers.putIfAbsent("User-Agent", new RequestTemplate("throttlelab", Escaping.HEADER, Map.of()));
        headers.putIfAbsent("Host", new RequestTemplate(endpoint.authority(), Escaping.HEADER, Map.of()));
        if (codec != null) {
            headers.putIfAbsent(
                    "Content-Type", new RequestTemplate(GrpcFrames.CONTENT_TYPE, Escaping.HEADER, Map.of()));
        }
        RequestTemplate type = headers.get("Content-Type");
        String text = request.body();
        RequestTemplate template = text == null
                ? null
                : new RequestTemplate(
                        text,
                        codec != null
                                ? Escaping.JSON
                                : Escaping.ofBody(type == null ? null : type.render(example), text),
                        variables);
        this.body = template == null || template.isFixed() ? null : template;
        byte[] bytes = request.binaryBody();
        if (codec != null && body == null) {
            String json = bytes != null ? new String(bytes, UTF_8) : template != null ? template.render(example) : "{}";
            this.fixedBody = OutboundRequest.offHeap(codec.encode(json));
        } else if (bytes != null) {
            this.fixedBody = FIXED_BODIES.computeIfAbsent(bytes, key -> OutboundRequest.offHeap(bytes));
        } else if (template != null && template.isFixed()) {
            this.fixedBody = FIXED_BODIES.computeIfAbsent(
                    text,
                    key -> OutboundRequest.offHeap(template.render(example).getBytes(UTF_8)));
        } else {
            this.fixedBody = null;
        }
        this.fixedHead = headers.values().stream().allMatch(RequestTemplate::isFixed) ? head(example) : null;
        this.fixed = body == null && path.isFixed() && fixedHead != null
                ? render(example).forReuse()
                : null;
    }

    /** A factory for each of the order's requests, in the plan's order. */
    static List<RequestFactory> ofAll(LoadOrder order, Endpoint endpoint, Scope example) {
        Map<String, Function<Scope, String>> variables = Variables.of(order);
        return order.requests().stream()
                .map(request -> new RequestFactory(request, endpoint, variables, example, order.descriptors()))
                .toList();
    }

    OutboundRequest message(Scope scope) {
        OutboundRequest message = fixed != null ? fixed : render(scope);
        if (scope.cookies().isEmpty()) {
            return message;
        }
        return fixed != null
                ? scope.cookies().addToFixed(message, cookieHost(message), this)
                : scope.cookies().addTo(message, cookieHost(message));
    }

    /** The message for a target that a log gives. */
    OutboundRequest message(Scope scope, String target) {
        OutboundRequest message = (fixed != null ? fixed : render(scope)).withTarget(target);
        return scope.cookies().addTo(message, cookieHost(message));
    }

    /** The host that the plan names for the message, without its port; empty if it names none. */
    String cookieHost(OutboundRequest message) {
        if (!namesHost) {
            return "";
        }
        String authority = message.authority();
        int port = authority.lastIndexOf(':');
        return (port > authority.lastIndexOf(']') ? authority.substring(0, port) : authority).toLowerCase(Locale.ROOT);
    }

    /** Whether a response is needed beyond its status. */
    boolean readsResponse() {
        return !checker.isEmpty() || !captures.isEmpty();
    }

    boolean readsBody() {
        return checker.needsBody() || captures.needsBody();
    }

    /** Null unless the request is a gRPC call with a body of JSON. */
    @Nullable
    GrpcCodec codec() {
        return codec;
    }

    Captures captures() {
        return captures;
    }

    ResponseChecker checker() {
        return checker;
    }

    boolean accepts(int status) {
        Set<Integer> expected = request.expect();
        if (status == GrpcStatus.OK.code()) {
            // The plan of a call that is framed by hand may expect HTTP's 200.
            return expected.isEmpty() || expected.contains(status) || expected.contains(200);
        }
        return expected.isEmpty() ? status / 100 == 2 || status == 304 : expected.contains(status);
    }

    boolean isIdempotent() {
        return IDEMPOTENT.contains(request.method());
    }

    private void dropConnectionHeaders(Scope example) {
        CONNECTION_HEADERS.forEach(headers::remove);
        headers.computeIfPresent("TE", (name, value) -> value.render(example).equals("trailers") ? value : null);
    }

    private OutboundRequest render(Scope scope) {
        OutboundRequest head = fixedHead != null ? fixedHead : head(scope);
        return new OutboundRequest(
                request.method(),
                path.render(scope),
                head.authority(),
                head.headers(),
                body == null ? fixedBody : ByteBuffer.wrap(encode(body.render(scope))),
                null);
    }

    private byte[] encode(String text) {
        return codec == null ? text.getBytes(UTF_8) : codec.encode(text);
    }

    private OutboundRequest head(Scope scope) {
        Map<String, String> rendered = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        // A character is written as one byte, so this sends the plan's own text as UTF-8.
        headers.forEach((name, value) ->
                rendered.put(name, new String(value.render(scope).getBytes(UTF_8), ISO_8859_1)));
        String authority = requireNonNull(rendered.remove("Host"));
        return new OutboundRequest(request.method(), "", authority, rendered, null, null);
    }
}

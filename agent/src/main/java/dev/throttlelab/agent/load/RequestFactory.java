package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import io.vertx.core.buffer.Buffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One of a plan's requests, which makes the message for each index. */
final class RequestFactory {
    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE");

    private final LoadOrder.Request request;
    private final RequestTemplate path;
    private final Map<String, RequestTemplate> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final @Nullable RequestTemplate body;
    private final @Nullable Buffer fixedBody;
    private final @Nullable OutboundRequest fixed;

    RequestFactory(LoadOrder.Request request, Endpoint endpoint, Map<String, RequestTemplate.Variable> variables) {
        this.request = request;
        this.path = new RequestTemplate(request.path(), RequestTemplate.Place.URL, variables);
        request.headers()
                .forEach((name, value) ->
                        headers.put(name, new RequestTemplate(value, RequestTemplate.Place.HEADER, variables)));
        headers.putIfAbsent("User-Agent", new RequestTemplate("throttlelab", RequestTemplate.Place.HEADER, Map.of()));
        headers.putIfAbsent("Host", new RequestTemplate(endpoint.authority(), RequestTemplate.Place.HEADER, Map.of()));
        RequestTemplate type = headers.get("Content-Type");
        String text = request.body();
        RequestTemplate template = text == null
                ? null
                : new RequestTemplate(
                        text, RequestTemplate.Place.ofBody(type == null ? null : type.render(0), text), variables);
        this.body = template == null || template.isFixed() ? null : template;
        if (request.binaryBody() != null) {
            this.fixedBody = Buffer.buffer(Base64.getDecoder().decode(request.binaryBody()));
        } else {
            this.fixedBody = text == null ? null : Buffer.buffer(text);
        }
        this.fixed = body == null && path.isFixed() && headers.values().stream().allMatch(RequestTemplate::isFixed)
                ? render(0).forReuse()
                : null;
    }

    /** A factory for each of the order's requests, in the plan's order. */
    static List<RequestFactory> ofAll(LoadOrder order, Endpoint endpoint, Map<String, String> captures, long seed) {
        Map<String, RequestTemplate.Variable> variables = variables(order.values(), captures, seed);
        return order.requests().stream()
                .map(request -> new RequestFactory(request, endpoint, variables))
                .toList();
    }

    /** The plan's values as seeded draws, and captures as constants. A name has one value throughout a request. */
    static Map<String, RequestTemplate.Variable> variables(
            Map<String, LoadOrder.Values> values, Map<String, String> captures, long seed) {
        Map<String, RequestTemplate.Variable> variables = new HashMap<>();
        values.forEach((name, source) -> {
            long stream = IndexedRandom.bits(~seed, name.hashCode());
            List<String> choices = source.choices();
            long span = choices.isEmpty() ? source.last() - source.first() + 1 : choices.size();
            variables.put(name, index -> {
                long pick = span == 0
                        ? IndexedRandom.bits(stream, index)
                        : Long.remainderUnsigned(IndexedRandom.bits(stream, index), span);
                return choices.isEmpty() ? Long.toString(source.first() + pick) : choices.get((int) pick);
            });
        });
        captures.forEach((name, value) -> variables.put(name, index -> value));
        return variables;
    }

    OutboundRequest message(long index) {
        return fixed != null ? fixed : render(index);
    }

    boolean accepts(int status) {
        return request.expect().isEmpty()
                ? status / 100 == 2 || status == 304
                : request.expect().contains(status);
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
                body == null ? fixedBody : Buffer.buffer(body.render(index)),
                null);
    }
}

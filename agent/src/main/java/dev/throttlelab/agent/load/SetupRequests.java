package dev.throttlelab.agent.load;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.Protocol;
import io.vertx.core.MultiMap;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends the requests that go once before the warm-up, such as a login, and captures values from them. */
final class SetupRequests {
    /** A login on a cold, throttled service can take far longer than a request under load may. */
    private static final Duration MIN_TIMEOUT = Duration.ofSeconds(30);

    private SetupRequests() {}

    /** Returns the captures by variable. Errors name the request and never quote a response, which may hold secrets. */
    static Map<String, String> run(Driver driver, Endpoint endpoint, LoadOrder order) {
        Map<String, String> captures = new HashMap<>();
        Duration timeout = Duration.ofNanos(Math.max(order.timeoutNanos(), MIN_TIMEOUT.toNanos()));
        for (LoadOrder.Request request : order.setup()) {
            var variables = RequestFactory.variables(
                    order.values(), captures, order.window().seed());
            String prefix = "the setup request '" + request.name() + "' ";
            Driver.Reply reply;
            try {
                reply = driver.fetch(endpoint, request, variables, timeout);
            } catch (CompletionException e) {
                throw new IllegalStateException(prefix + "failed: " + FailureClassifier.describe(e));
            }
            if (!RequestFactory.isExpected(request, reply.status())) {
                throw new IllegalStateException(prefix + "got status " + reply.status());
            }
            request.captures().forEach((name, source) -> {
                String value =
                        source.startsWith("/") ? jsonValue(reply.body(), source) : header(reply.headers(), source);
                if (value == null) {
                    throw new IllegalStateException(
                            prefix + "got a response with no " + (source.startsWith("/") ? "JSON value at " : "header ")
                                    + source + " to capture as " + name);
                }
                captures.put(name, value);
            });
        }
        return captures;
    }

    private static @Nullable String jsonValue(String body, String pointer) {
        try {
            JsonNode node = Protocol.JSON.readTree(body).at(pointer);
            if (node.isMissingNode() || node.isNull()) {
                return null;
            }
            return node.isValueNode() ? node.asText() : node.toString();
        } catch (IOException e) {
            return null;
        }
    }

    /** {@code Set-Cookie} is captured as a {@code Cookie} header would carry it: every pair, without attributes. */
    private static @Nullable String header(MultiMap headers, String name) {
        if (!name.equalsIgnoreCase("Set-Cookie") || !headers.contains(name)) {
            return headers.get(name);
        }
        return headers.getAll(name).stream()
                .map(cookie -> cookie.replaceFirst(";.*", ""))
                .collect(Collectors.joining("; "));
    }
}

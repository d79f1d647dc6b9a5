package dev.throttlelab.agent.load;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends the requests that go once before the warm-up, such as a login, checks their responses and captures values from them. */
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
            try (ResponseCollector.Collected reply = driver.fetch(endpoint, request, variables, timeout)) {
                if (!RequestFactory.isExpected(request, reply.status())) {
                    throw new IllegalStateException(prefix + "got status " + reply.status());
                }
                Optional<String> miss = new ResponseChecker(request.checks(), variables).firstMiss(reply.content(), 0);
                if (miss.isPresent()) {
                    throw new IllegalStateException(prefix + "failed its check: " + miss.get());
                }
                request.captures()
                        .forEach((name, source) ->
                                captures.put(name, capture(reply.content(), name, source.where(), prefix)));
            } catch (CompletionException e) {
                throw new IllegalStateException(prefix + "failed: " + FailureClassifier.describe(e));
            }
        }
        return captures;
    }

    private static String capture(ReceivedResponse response, String name, String source, String prefix) {
        boolean isPointer = source.startsWith("/");
        try {
            String value = isPointer ? text(response.jsonAt(source)) : header(response.headers(source), source);
            if (value == null) {
                throw new IllegalStateException(prefix + "got a response with no "
                        + (isPointer ? "JSON value at " : "header ") + source + " to capture as " + name);
            }
            return value;
        } catch (ReceivedResponse.UnreadableBody e) {
            throw new IllegalStateException(prefix + "cannot capture " + name + ", since the body " + e.getMessage());
        }
    }

    private static @Nullable String text(JsonNode node) {
        if (node.isMissingNode() || node.isNull()) {
            return null;
        }
        return node.isValueNode() ? node.asText() : node.toString();
    }

    /** {@code Set-Cookie} is captured as a {@code Cookie} header would carry it: every pair, without attributes. */
    private static @Nullable String header(List<String> values, String name) {
        if (values.isEmpty()) {
            return null;
        }
        if (!name.equalsIgnoreCase("Set-Cookie")) {
            return values.get(0);
        }
        return values.stream().map(cookie -> cookie.replaceFirst(";.*", "")).collect(Collectors.joining("; "));
    }
}

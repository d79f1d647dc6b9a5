package dev.throttlelab.agent.load;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.agent.load.RequestTemplate.Escaping;
import dev.throttlelab.api.load.JsonSlot;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.ResponseCheck;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Holds responses against the checks of one of a plan's requests. Any thread may use it. */
final class ResponseChecker {
    /** As in JSON itself, 1 and 1.0 are the same number. */
    private static final Comparator<JsonNode> SAME_VALUE = (a, b) -> a.isNumber() && b.isNumber()
            ? (a.isIntegralNumber() && b.isIntegralNumber()
                    ? a.bigIntegerValue().compareTo(b.bigIntegerValue())
                    : Double.compare(a.doubleValue(), b.doubleValue()))
            : (a.equals(b) ? 0 : 1);

    /** Protobuf writes a 64-bit integer as text, which a plan need not know. */
    private static final Comparator<JsonNode> SAME_PROTO_VALUE =
            (a, b) -> a.isNumber() && b.isTextual() ? a.asText().compareTo(b.asText()) : SAME_VALUE.compare(a, b);

    private record Expectation(ResponseCheck check, RequestTemplate expected) {}

    private final List<Expectation> expectations;
    private final boolean needsBody;

    ResponseChecker(List<ResponseCheck> checks, Map<String, Function<Scope, String>> variables) {
        expectations = checks.stream()
                .map(check -> new Expectation(
                        check,
                        new RequestTemplate(
                                check.expected(),
                                check.kind() == ResponseCheck.Kind.JSON ? Escaping.JSON : Escaping.TEXT,
                                variables)))
                .toList();
        needsBody = checks.stream().anyMatch(check -> check.kind() != ResponseCheck.Kind.HEADER);
    }

    boolean isEmpty() {
        return expectations.isEmpty();
    }

    boolean needsBody() {
        return needsBody;
    }

    /** The label of the first check that the response to the request with that scope misses, if it misses one. */
    Optional<String> firstMiss(ReceivedResponse response, Scope scope) {
        try {
            for (Expectation expectation : expectations) {
                if (!holds(expectation, response, scope)) {
                    return Optional.of(expectation.check().label());
                }
            }
            return Optional.empty();
        } catch (ReceivedResponse.UnreadableBody e) {
            return Optional.of("not checked, since the body " + e.getMessage());
        }
    }

    private static boolean holds(Expectation expectation, ReceivedResponse response, Scope scope)
            throws ReceivedResponse.UnreadableBody {
        String expected = expectation.expected().render(scope);
        String where = expectation.check().where();
        return switch (expectation.check().kind()) {
            case CONTAINS -> response.contains(expected);
            case HEADER ->
                response.headers(where).stream()
                        .anyMatch(value -> value.equals(expected) || value.startsWith(expected + ";"));
            case JSON -> {
                JsonNode wanted = Protocol.read(expected, JsonNode.class);
                JsonNode found = response.jsonAt(where);
                // YAML needs quotes around a placeholder, so '{{id}}' must match the number 7 too.
                boolean byText = !expectation.expected().isFixed() && wanted.isTextual() && !found.isTextual();
                yield byText
                        ? matchesText(found, wanted.asText())
                        : wanted.equals(response.isGrpc() ? SAME_PROTO_VALUE : SAME_VALUE, found);
            }
        };
    }

    private static boolean matchesText(JsonNode found, String text) {
        return JsonSlot.isValue(text) && Protocol.read(text, JsonNode.class).equals(SAME_VALUE, found);
    }
}

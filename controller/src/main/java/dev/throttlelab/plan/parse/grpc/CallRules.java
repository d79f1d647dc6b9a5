package dev.throttlelab.plan.parse.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.throttlelab.api.grpc.GrpcMethod;
import dev.throttlelab.api.grpc.ProtoTypes;
import dev.throttlelab.api.load.JsonSlot;
import dev.throttlelab.api.load.Placeholders;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.ResponseCheck;
import dev.throttlelab.plan.GrpcCall;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.units.Spelling;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** Checks gRPC calls against their types: the method, the body, and the pointers into the reply. */
public final class CallRules {
    /** A body is tried with this many of its values, spread from the first to the last. */
    private static final int SAMPLES = 8;

    private static final ObjectReader JSON = Protocol.JSON
            .reader()
            .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final ProtoTypes types;
    private final String source;
    private final Map<String, LoadOrder.Values> values;

    /** {@code source} says where the types come from, as the subject of a sentence. */
    public CallRules(ProtoTypes types, String source, Map<String, LoadOrder.Values> values) {
        this.types = types;
        this.source = source;
        this.values = values;
    }

    /** The messages that a call's body packs into an {@code Any}, which its method's own files need not declare. */
    public static List<String> packedTypes(Load.Request call, Map<String, LoadOrder.Values> values) {
        return parse(sampleBody(call, values, 0)).stream()
                .flatMap(body -> body.findValuesAsText(MessageRules.TYPE_KEY).stream())
                .map(MessageRules::typeName)
                .toList();
    }

    /** None for a request that is no gRPC call. They quote no value of the body. */
    public List<String> problems(Load.Request request) {
        GrpcCall call = request.grpc();
        if (call == null) {
            return List.of();
        }
        Set<String> found = new LinkedHashSet<>();
        GrpcMethod method = types.method(call.method()).orElse(null);
        if (method == null) {
            found.add(source + " has no method " + call.method() + "; " + advice(call));
        } else if (method.descriptor().isClientStreaming()) {
            found.add(call.method() + " takes a stream of messages; only unary and server-streaming calls can be sent");
        } else {
            for (int sample = 0; sample < SAMPLES && found.isEmpty(); sample++) {
                checkBody(method, sampleBody(request, values, sample), found);
            }
            pointers(request)
                    .forEach(pointer -> ReplyPointers.problem(method.descriptor(), pointer)
                            .ifPresent(problem -> found.add(pointer + " is not in the reply: " + problem)));
        }
        return found.stream()
                .map(problem -> "the call " + Spelling.quote(request.name()) + ": " + problem)
                .toList();
    }

    private String advice(GrpcCall call) {
        List<String> siblings = types.methodNames().stream()
                .filter(name -> name.startsWith(call.service() + "/"))
                .map(name -> name.substring(name.indexOf('/') + 1))
                .toList();
        if (!siblings.isEmpty()) {
            return Spelling.suggest(call.method().substring(call.service().length() + 1), siblings);
        }
        if (!types.flaws().isEmpty()) {
            return types.flaws().get(0) + "; give load.proto a descriptor set made with --include_imports";
        }
        List<String> services = types.methodNames().stream()
                .map(name -> name.substring(0, name.indexOf('/')))
                .distinct()
                .toList();
        return Spelling.nearest(call.method(), types.methodNames())
                .map(near -> "did you mean " + near + "?")
                .orElse(services.isEmpty() ? "it has no services" : "its services are " + String.join(", ", services));
    }

    private void checkBody(GrpcMethod method, String text, Set<String> found) {
        parse(text)
                .ifPresentOrElse(
                        new MessageRules(types, method, found::add)::checkBody,
                        () -> found.add("body is not JSON; write the message as a map, such as {id: '{{id}}'}"));
        if (found.isEmpty() && !text.contains(MessageRules.CAPTURED)) {
            try {
                var unused = method.encode(text);
            } catch (InvalidProtocolBufferException e) {
                // Each value is valid by now, so this is about fields: two of a oneof, or a required one.
                found.add("body: " + e.getMessage());
            }
        }
    }

    private static Stream<String> pointers(Load.Request request) {
        return Stream.concat(
                request.checks().stream()
                        .filter(check -> check.kind() == ResponseCheck.Kind.JSON)
                        .map(ResponseCheck::where),
                request.captures().values().stream()
                        .filter(capture -> capture.kind() == Capture.Kind.JSON)
                        .map(Capture::where));
    }

    private static Optional<JsonNode> parse(String text) {
        try {
            return Optional.of(JSON.readTree(text)).filter(node -> !node.isMissingNode());
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    private static String sampleBody(Load.Request call, Map<String, LoadOrder.Values> values, int sample) {
        byte[] file = call.binaryBody();
        if (file != null) {
            return new String(file, UTF_8);
        }
        Map<String, String> drawn = new HashMap<>();
        values.forEach((name, each) -> {
            long last = each.rows() == null
                    ? each.last() - each.first()
                    : each.rows().size() - 1L;
            long row = last / (SAMPLES - 1) * sample + Math.min(sample, last % (SAMPLES - 1));
            each.columnsByPlaceholder(name)
                    .forEach((placeholder, column) -> drawn.put(placeholder, each.pick(row, column)));
        });
        return call.body() == null ? "{}" : fill(call.body().value(), drawn);
    }

    private static String fill(String text, Map<String, String> drawn) {
        StringBuilder filled = new StringBuilder();
        JsonSlot slot = JsonSlot.VALUE;
        int from = 0;
        for (Matcher found = Placeholders.PATTERN.matcher(text); found.find(); from = found.end()) {
            slot = JsonSlot.of(text, slot, from, found.start(), found.end());
            String name = found.group(1);
            String unknown = slot == JsonSlot.FRAGMENT ? "1" : MessageRules.CAPTURED;
            filled.append(text, from, found.start())
                    .append(name == null ? "{{" : slot.write(drawn.getOrDefault(name, unknown)));
        }
        return filled.append(text, from, text.length()).toString();
    }
}

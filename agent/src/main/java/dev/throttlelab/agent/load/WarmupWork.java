package dev.throttlelab.agent.load;

import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.TextFormat;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ResponseCheck;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a driver sends to its own server to warm its code up. */
enum WarmupWork {
    REQUESTS,
    JOURNEYS,
    CALLS;

    /** The reply that the journey's captures expect. */
    static final String ITEM = "{\"id\": 7, \"token\": \"warm\"}";

    private static final List<LoadOrder.Request> STEPS = List.of(
            step("/items", "{\"n\": {{n}}}", Map.of("id", Capture.of("/id"), "made", Capture.of("Location"))),
            step("{{made}}", null, Map.of("token", new Capture(Capture.Kind.PATTERN, "token\": \"([^\"]+)"))),
            step("/items/{{id}}", "{\"token\": \"{{token}}\"}", Map.of()),
            step("/", null, Map.of()));

    private static final String METHOD = "warm.Notes/Say";
    private static final String PROTO = """
            file {
              name: "warm.proto" package: "warm" syntax: "proto3"
              message_type {
                name: "Note"
                field { name: "id" number: 1 type: TYPE_INT64 }
                field { name: "text" number: 2 type: TYPE_STRING }
                field { name: "raw" number: 3 type: TYPE_BYTES }
                field { name: "notes" number: 4 label: LABEL_REPEATED type: TYPE_MESSAGE type_name: "Note" }
              }
              service { name: "Notes" method { name: "Say" input_type: "Note" output_type: "Note" } }
            }""";

    /** Half a second of it, at a rate of requests. */
    LoadOrder order(Endpoint server, double rate, int round) {
        Arrivals arrivals = round % 2 == 0 ? Arrivals.POISSON : Arrivals.CONSTANT;
        Schedule schedule =
                Schedule.steady(arrivals, this == JOURNEYS ? rate / STEPS.size() : rate, Duration.ofMillis(500), round);
        LoadOrder plain = LoadOrder.ofGet(server, schedule, Duration.ofSeconds(1), 8);
        return switch (this) {
            case REQUESTS -> plain;
            case JOURNEYS -> with(plain, STEPS, List.of(journey()), null);
            case CALLS -> with(plain, List.of(call()), List.of(), descriptors());
        };
    }

    private static LoadOrder with(
            LoadOrder plain,
            List<LoadOrder.Request> requests,
            List<LoadOrder.Journey> journeys,
            byte @Nullable [] descriptors) {
        return new LoadOrder(
                plain.endpoints(),
                plain.warmup(),
                plain.window(),
                plain.timeoutNanos(),
                plain.connections(),
                0,
                1,
                List.of(),
                0,
                Map.of("n", LoadOrder.Values.range(1, 1000)),
                requests,
                journeys,
                descriptors);
    }

    private static LoadOrder.Journey journey() {
        return new LoadOrder.Journey(
                "warm-up",
                List.of(
                        new LoadOrder.Step(0, 0),
                        new LoadOrder.Step(1, 0),
                        new LoadOrder.Step(2, 1_000_000),
                        new LoadOrder.Step(3, 0)));
    }

    private static LoadOrder.Request step(String path, @Nullable String body, Map<String, Capture> captures) {
        Map<String, String> headers = body == null ? Map.of() : Map.of("X-Number", "{{n}}");
        return new LoadOrder.Request(
                path, body == null ? "GET" : "POST", path, headers, body, null, Set.of(), captures, List.of(), null);
    }

    private static LoadOrder.Request call() {
        String body = "{\"id\": {{n}}, \"raw\": \"d2FybQ==\", \"notes\": [{\"text\": \"note {{n}}\"}]}";
        var check = new ResponseCheck(ResponseCheck.Kind.JSON, "/id", "\"{{n}}\"", "id");
        return new LoadOrder.Request(
                METHOD, "POST", "/" + METHOD, Map.of(), body, null, Set.of(), Map.of(), List.of(check), METHOD);
    }

    private static byte[] descriptors() {
        try {
            return TextFormat.parse(PROTO, FileDescriptorSet.class).toByteArray();
        } catch (TextFormat.ParseException e) {
            throw new IllegalStateException(e);
        }
    }
}

package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.google.protobuf.ByteString;
import dev.throttlelab.api.grpc.GrpcStatus;
import dev.throttlelab.api.grpc.ProtoTypes;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.api.protocol.ReflectionOrder;
import dev.throttlelab.api.protocol.ResponseCheck;
import io.grpc.InsecureServerCredentials;
import io.grpc.Metadata;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionService;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class GrpcCallsTest {
    @AutoClose
    private static final Driver DRIVER = new Driver();

    private final HealthStatusManager health = new HealthStatusManager();

    @AutoClose
    private final GrpcTestServer server = new GrpcTestServer(
            InsecureServerCredentials.create(), ProtoReflectionServiceV1.newInstance(), health.getHealthService());

    GrpcCallsTest() throws Exception {}

    @Test
    void aCallCarriesItsValuesMetadataAndDeadline() {
        String body = """
                {"note_id": "{{id}}", "text": "a {{word}}", "raw": "a2V5{{id}}", "at": "2026-01-02T03:04:05Z",
                 "extra": {"@type": "type.googleapis.com/test.Note", "code": {{id}}}}""";
        LoadTotals totals = orders().timeout(60_000)
                .values(Map.of("id", LoadOrder.Values.range(1234, 1234), "word", LoadOrder.Values.of(Stream.of("\"é"))))
                .requests(call("Say", body, json("/at", "\"2026-01-02T03:04:05Z\""), json("/extra/code", "1234")))
                .run(DRIVER);

        assertThat(totals.ok()).isEqualTo(5);
        assertThat(server.seen).hasSize(5).allSatisfy(call -> {
            assertThat(call.field("note_id")).isEqualTo(1234L);
            assertThat(call.field("text")).isEqualTo("a \"é");
            assertThat(call.field("raw")).isEqualTo(ByteString.fromHex("6b6579d76df8"));
            assertThat(call.metadata().get(Metadata.Key.of("tenant", Metadata.ASCII_STRING_MARSHALLER)))
                    .isEqualTo("t1");
            assertThat(call.millisLeft()).isBetween(40_000L, 60_000L);
        });
    }

    @ParameterizedTest
    @CsvSource({"Say, 3, INVALID_ARGUMENT", "Repeat, 14, UNAVAILABLE"})
    void theStatusDecidesSuccessWithOrWithoutMessagesBeforeIt(String method, int code, String name) {
        String body = "{\"code\": " + code + "}";

        assertThat(orders().requests(call(method, body)).run(DRIVER).failures())
                .containsExactly(entry("status " + name, 5L));
        assertThat(orders().requests(call(method, body, Set.of(code), Map.of()))
                        .run(DRIVER)
                        .ok())
                .isEqualTo(5);
        assertThat(orders().requests(call(method, "{}", Set.of(code), Map.of()))
                        .run(DRIVER)
                        .failures())
                .containsExactly(entry("status OK", 5L));
    }

    @Test
    void theStatusAlsoDecidesACallThatIsFramedByHand() {
        Map<String, String> type = Map.of("content-type", "application/grpc+proto");
        LoadTotals totals = TestOrders.to(server.endpoint(null))
                .at(100, 400)
                .requests(
                        LoadOrder.Request.of("POST", "/test.Notes/Say", type, new byte[5]),
                        LoadOrder.Request.of("POST", "/test.Notes/Say", type, new byte[] {0, 0, 0, 0, 2, 3 << 3, 3}),
                        LoadOrder.Request.of(
                                "POST",
                                "/test.Notes/Shout",
                                type,
                                "x".repeat(2 << 20).getBytes(UTF_8)))
                .run(DRIVER);

        assertThat(totals.report().requests())
                .extracting(request -> request.failures().keySet())
                .containsExactly(Set.of(), Set.of("status INVALID_ARGUMENT"), Set.of("status UNIMPLEMENTED"));
        assertThat(totals.ok()).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"200, , 2", "204, , 2", "503, , 503", "200, 0, 0", "200, 16, 16", "200, 200, 2", "200, x, 2"})
    void aReplyWithoutAKnownStatusIsNoSuccess(int http, String grpc, int status) {
        assertThat(GrpcStatus.ofResponse(http, grpc)).isEqualTo(status);
    }

    @Test
    void checksReadAStreamAsAListAndTrailersAsHeaders() {
        String body = "{\"noteId\": 9, \"text\": \"hi\"}";
        ResponseCheck cost = new ResponseCheck(ResponseCheck.Kind.HEADER, "cost", "7", "cost");
        ResponseCheck text = new ResponseCheck(ResponseCheck.Kind.CONTAINS, "", "\"text\":\"hi\"", "text");

        assertThat(orders().requests(call("Repeat", body, json("/2/noteId", "9"), json("/0/code", "0"), cost, text))
                        .run(DRIVER)
                        .ok())
                .isEqualTo(5);
        for (ResponseCheck wrong : List.of(json("/3/noteId", "9"), json("/0/noteId", "8"))) {
            assertThat(orders().requests(call("Repeat", body, wrong))
                            .run(DRIVER)
                            .failures())
                    .containsExactly(entry("check: " + wrong.label(), 5L));
        }
    }

    @Test
    void theSetupAndStepsCaptureFromReplies() {
        LoadTotals totals = orders().setup(
                        call("Say", "{\"text\": \"key\"}", Set.of(), Map.of("a", Capture.of("/text"))))
                .journey(
                        "j",
                        0,
                        call("Repeat", "{\"text\": \"{{a}}-1\"}", Set.of(), Map.of("b", Capture.of("/1/text"))),
                        call("Say", "{\"text\": \"{{b}}-2\"}"))
                .run(DRIVER);

        assertThat(totals.ok()).isEqualTo(10);
        assertThat(server.seen)
                .filteredOn(call -> call.field("text").equals("key-1-2"))
                .hasSize(5);
        assertThatThrownBy(() -> orders().setup(call("Say", "{\"code\": 16}")).run(DRIVER))
                .hasMessageContaining("got status UNAUTHENTICATED");
    }

    @Test
    void aValueThatDoesNotFitItsFieldFailsOnlyItsOwnCall() {
        LoadTotals totals = orders().at(100, 300)
                .values(Map.of("id", LoadOrder.Values.of(Stream.of("1", "one"))))
                .requests(call("Say", "{\"note_id\": \"{{id}}\"}"))
                .run(DRIVER);

        assertThat(totals.ok()).isPositive().isEqualTo(server.seen.size());
        assertThat(totals.failures()).containsExactly(entry("invalid message", 30 - totals.ok()));
    }

    @Test
    void aStreamThatNeverEndsTimesOut() {
        LoadTotals totals =
                orders().timeout(500).requests(call("Repeat", "{\"code\": -1}")).run(DRIVER);

        assertThat(totals.timedOut() + totals.dropped()).isEqualTo(5);
    }

    @Test
    @SuppressWarnings("deprecation") // Servers still have the old version alone.
    void reflectionFallsBackToItsOldVersionAndSaysWhenThereIsNone() throws Exception {
        try (var old = new GrpcTestServer(InsecureServerCredentials.create(), ProtoReflectionService.newInstance());
                var none = new GrpcTestServer(InsecureServerCredentials.create())) {
            assertThat(new ProtoTypes(reflect(old).descriptorSet()).methodNames())
                    .contains("test.Notes/Say", "test.Notes/Repeat");
            assertThat(reflect(none).status()).isEqualTo(GrpcStatus.UNIMPLEMENTED.code());
            assertThat(ready(none, "grpc").permanent()).isTrue();
        }
    }

    @Test
    void readinessAsksTheHealthService() {
        assertThat(ready(server, "grpc").problem()).isNull();
        assertThat(ready(server, "grpc:test.Notes").problem()).contains("NOT_FOUND");
        health.setStatus("test.Notes", ServingStatus.NOT_SERVING);
        assertThat(ready(server, "grpc:test.Notes"))
                .isEqualTo(new ReadinessCheck.Reply("its health service says that it is not serving", false));
        health.setStatus("test.Notes", ServingStatus.SERVING);
        assertThat(ready(server, "grpc:test.Notes").problem()).isNull();
    }

    static LoadOrder.Request call(String method, String body, ResponseCheck... checks) {
        return call(method, body, Set.of(), Map.of(), checks);
    }

    private static LoadOrder.Request call(
            String method, String body, Set<Integer> expect, Map<String, Capture> captures, ResponseCheck... checks) {
        String full = "test.Notes/" + method;
        Map<String, String> metadata = Map.of("Tenant", "t1", "grpc-accept-encoding", "gzip");
        return new LoadOrder.Request(
                method, "POST", "/" + full, metadata, body, null, expect, captures, List.of(checks), full);
    }

    private static ResponseCheck json(String pointer, String expected) {
        return new ResponseCheck(ResponseCheck.Kind.JSON, pointer, expected, pointer);
    }

    private static ReflectionOrder.Reply reflect(GrpcTestServer of) {
        return GrpcReflection.ask(DRIVER, new ReflectionOrder(of.endpoint(null), Map.of(), List.of("no.Such")));
    }

    private static ReadinessCheck.Reply ready(GrpcTestServer of, String what) {
        return DRIVER.checkReady(new ReadinessCheck(of.endpoint(null), what, null));
    }

    private TestOrders orders() {
        return TestOrders.to(server.endpoint(null)).descriptors(reflect(server).descriptorSet());
    }
}

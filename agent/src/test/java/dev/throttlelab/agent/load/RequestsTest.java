package dev.throttlelab.agent.load;

import static dev.throttlelab.agent.load.ScriptedServer.OK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.ReadinessCheck;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class RequestsTest {
    private static final String AWKWARD = "a b/&\"é\r\n<";
    private static final String ENCODED = "a%20b%2F%26%22%C3%A9%0D%0A%3C";
    private static final String LOGGED_IN =
            "HTTP/1.1 200 OK\r\nSet-Cookie: a=1; Path=/\r\nSet-Cookie: b=2\r\nX-Id: 7\r\n"
                    + "Content-Length: 18\r\n\r\n{\"token\":\"s3cret\"}";

    @AutoClose
    private static final Driver DRIVER = new Driver();

    @AutoClose
    private final ScriptedServer server = new ScriptedServer(call -> call.write(
            switch (call.path()) {
                case "/login" -> LOGGED_IN;
                case "/denied" -> LOGGED_IN.replace("200", "403");
                default -> OK;
            }));

    RequestsTest() throws IOException {}

    @Test
    void aPlainRequestCarriesItsHostAndNothingElseButTheDriversName() {
        ScriptedServer.Call call = sent(LoadOrder.Request.of("GET", "/a?b=c", Map.of(), null));

        assertThat(call.line()).isEqualTo("GET /a?b=c HTTP/1.1");
        assertThat(call.headers())
                .containsExactly(
                        entry("Host", "127.0.0.1:" + server.endpoint().port()), entry("User-Agent", "throttlelab"));
    }

    @Test
    void thePlansHeadersReplaceTheDriversAndAnEmptyPostSaysItsLength() {
        ScriptedServer.Call call =
                sent(TestOrders.request("POST", "/", Map.of("host", "shop.test", "user-agent", "mine"), null));

        assertThat(call.headers())
                .containsExactly(entry("Content-Length", "0"), entry("Host", "shop.test"), entry("user-agent", "mine"));
    }

    @ParameterizedTest
    @CsvSource({"::1, 8080, [::1]:8080", "shop.test, 80, shop.test"})
    void theHostHeaderIsAValidAuthority(String host, int port, String authority) {
        assertThat(Endpoint.plain(host, port).authority()).isEqualTo(authority);
    }

    @Test
    void aValueIsEscapedForAPathAQueryAndAHeader() {
        ScriptedServer.Call call = sent(TestOrders.request("GET", "/{{v}}?q={{ v }}", Map.of("X-V", "{{v}}"), null));

        assertThat(call.path()).isEqualTo("/" + ENCODED + "?q=" + ENCODED);
        assertThat(call.headers()).containsEntry("X-V", "a b/&\"%C3%A9%0D%0A<");
    }

    @Test
    void aValueIsEscapedForItsKindOfBody() throws IOException {
        assertThat(Protocol.JSON
                        .readTree(body("application/json", "{\"v\":\"{{v}}\"}"))
                        .get("v")
                        .asText())
                .isEqualTo(AWKWARD);
        assertThat(Protocol.JSON.readTree(body(null, "[\"{{v}}\"]")).get(0).asText())
                .isEqualTo(AWKWARD);
        assertThat(body("application/x-www-form-urlencoded", "v={{v}}&w=1")).isEqualTo("v=" + ENCODED + "&w=1");
        assertThat(body("text/xml", "<v>{{v}}</v>")).isEqualTo("<v>a b/&amp;&quot;é\r\n&lt;</v>");
        assertThat(body("text/plain", "{{v}} {{unknown}}")).isEqualTo(AWKWARD + " {{unknown}}");
    }

    @Test
    void aBinaryBodyGoesAsItIsEveryTime() {
        byte[] bytes = "\0{{v}}".getBytes(UTF_8);
        TestOrders.to(server.endpoint())
                .requests(LoadOrder.Request.of("PUT", "/", Map.of(), bytes))
                .run(DRIVER);

        assertThat(server.calls()).hasSize(5).allMatch(call -> call.body().equals("\0{{v}}"));
    }

    @Test
    void aRangeIsDrawnAfreshForEachRequestAndAlikeInEveryTrial() {
        TestOrders orders = TestOrders.to(server.endpoint())
                .at(2000, 100)
                .connections(1)
                .values(Map.of("id", LoadOrder.Values.range(-1, 3)))
                .requests(TestOrders.request("POST", "/{{id}}", Map.of(), "/{{id}}"));
        orders.run(DRIVER);
        orders.run(DRIVER);

        List<String> paths =
                server.calls().stream().map(ScriptedServer.Call::path).toList();
        assertThat(paths).containsOnly("/-1", "/0", "/1", "/2", "/3");
        assertThat(paths.subList(0, 200)).isEqualTo(paths.subList(200, 400));
        assertThat(server.calls()).allMatch(call -> call.body().equals(call.path()));
    }

    @Test
    void requestsAreMixedByWeightAndCountedByName() {
        LoadReport report = TestOrders.to(server.endpoint())
                .at(4000, 500)
                .connections(4)
                .requests(
                        LoadOrder.Request.of("GET", "/often", Map.of(), null),
                        LoadOrder.Request.of("GET", "/denied", Map.of(), null))
                .weights(9.0, 1.0)
                .run(DRIVER)
                .report();

        long often = server.calls().stream()
                .filter(call -> call.path().equals("/often"))
                .count();
        assertThat(often).isBetween(1750L, 1850L);
        assertThat(report.requests().get(0).ok()).isEqualTo(often);
        assertThat(report.requests().get(1).failures()).containsExactly(entry("status 403", 2000 - often));
    }

    @Test
    void setupGoesOnceAndItsCapturesFillLaterRequests() {
        TestOrders orders = TestOrders.to(server.endpoint())
                .setup(
                        capturing("/login", Map.of("token", "/token", "jar", "set-cookie", "id", "x-id")),
                        LoadOrder.Request.of("GET", "/users/{{id}}", Map.of(), null))
                .requests(TestOrders.request(
                        "GET", "/", Map.of("Authorization", "Bearer {{token}}", "Cookie", "{{jar}}"), null));
        orders.run(DRIVER);

        assertThat(server.calls())
                .extracting(ScriptedServer.Call::path)
                .containsExactly("/login", "/users/7", "/", "/", "/", "/", "/");
        assertThat(server.calls().get(2).headers())
                .containsEntry("Authorization", "Bearer s3cret")
                .containsEntry("Cookie", "a=1; b=2");
        SessionSecrets secrets = new SessionSecrets();
        DRIVER.prepare(orders.order(), secrets).close();
        assertThat(secrets.captured().nameByValue()).containsEntry("s3cret", "token");
    }

    @ParameterizedTest
    @CsvSource({
        "/denied, /token, got status 403",
        "/login, /other, got a response with no JSON value at /other to capture as token",
        "/plain, /token, got a response with no JSON value at /token to capture as token",
        "/login, X-Other, got a response with no header X-Other to capture as token"
    })
    void aFailedSetupSaysWhyAndQuotesNoResponse(String path, String source, String why) {
        LoadOrder order = TestOrders.to(server.endpoint())
                .setup(capturing(path, Map.of("token", source)))
                .order();

        assertThatThrownBy(() -> DRIVER.prepare(order))
                .hasMessage("the setup request 'login' " + why)
                .hasNoCause();
    }

    @Test
    void aKnockTellsAReadyServerFromOneThatIsNot() throws IOException {
        assertThat(DRIVER.checkReady(new ReadinessCheck(server.endpoint(), null, null))
                        .problem())
                .isNull();
        assertThat(server.calls()).isEmpty();
        assertThat(DRIVER.checkReady(new ReadinessCheck(server.endpoint(), "/up", null))
                        .problem())
                .isNull();
        assertThat(DRIVER.checkReady(new ReadinessCheck(server.endpoint(), "/denied", null)))
                .isEqualTo(new ReadinessCheck.Reply("/denied answers 403", false));
        try (DeadPort dead = new DeadPort()) {
            assertThat(DRIVER.checkReady(new ReadinessCheck(dead.endpoint(), "/up", null))
                            .problem())
                    .contains("refused");
            assertThat(DRIVER.checkReady(new ReadinessCheck(dead.endpoint(), null, null))
                            .problem())
                    .contains("refused");
        }
    }

    private String body(String type, String text) {
        return sent(TestOrders.request("POST", "/", type == null ? Map.of() : Map.of("content-type", type), text))
                .body();
    }

    private ScriptedServer.Call sent(LoadOrder.Request request) {
        TestOrders.to(server.endpoint())
                .at(100, 10)
                .values(Map.of("v", LoadOrder.Values.of(Stream.of(AWKWARD))))
                .requests(request)
                .run(DRIVER);
        return server.calls().get(server.calls().size() - 1);
    }

    private static LoadOrder.Request capturing(String path, Map<String, String> captures) {
        Map<String, Capture> typed = new HashMap<>();
        captures.forEach((name, source) -> typed.put(name, Capture.of(source)));
        return new LoadOrder.Request("login", "POST", path, Map.of(), "{}", null, Set.of(), typed, List.of(), null);
    }
}

package dev.throttlelab.agent.load;

import static dev.throttlelab.agent.load.ScriptedServer.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.throttlelab.api.protocol.LoadOrder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ResponsesTest {
    private static final String CHUNKED = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

    @AutoClose
    private static final Driver DRIVER = new Driver();

    static Stream<Arguments> endings() {
        return Stream.of(
                arguments("a length", "GET", OK, true),
                arguments("a length of zero", "GET", "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n", true),
                arguments("a repeated length", "GET", "HTTP/1.1 200 OK\r\nContent-Length: 2, 2\r\n\r\nok", true),
                arguments("no reason phrase", "GET", "HTTP/1.1 200 \r\ncontent-length:2\r\n\r\nok", true),
                arguments("bare line feeds", "GET", "HTTP/1.1 200 OK\nContent-Length: 2\n\nok", true),
                arguments("a long header", "GET", OK.replace("OK", "OK\r\nX: " + "x".repeat(100_000)), true),
                arguments("chunks", "GET", CHUNKED + "2;x=y\r\nok\r\nA\r\n0\r\n\r\n01234\r\n0\r\n\r\n", true),
                arguments("trailers", "GET", CHUNKED + "2\r\nok\r\n0\r\nDigest: 1\r\n\r\n", true),
                arguments(
                        "compressed chunks",
                        "GET",
                        CHUNKED.replace("chunked", "gzip, chunked") + "1\r\nz\r\n0\r\n\r\n",
                        true),
                arguments("HEAD with a length", "HEAD", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n", true),
                arguments("HEAD with chunks", "HEAD", CHUNKED, true),
                arguments("204", "GET", "HTTP/1.1 204 No Content\r\n\r\n", true),
                arguments("304 with a length", "GET", "HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n", true),
                arguments(
                        "interim responses",
                        "GET",
                        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"
                                + OK,
                        true),
                arguments(
                        "HTTP/1.0 kept alive",
                        "GET",
                        "HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nok",
                        true),
                arguments("HTTP/1.0", "POST", "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok", false),
                arguments("Connection: close", "POST", OK.replace("OK", "OK\r\nConnection: close"), false));
    }

    /** The last byte comes late, so a response taken as ended too soon shows in its latency. */
    @ParameterizedTest(name = "{0}")
    @MethodSource("endings")
    void aResponseIsReadToItsTrueEnd(String ending, String method, String response, boolean keptAlive)
            throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            call.write(response.substring(0, response.length() - 1));
            Thread.sleep(40);
            call.write(response.substring(response.length() - 1));
        })) {
            LoadTotals outcome = twice(server, method);

            assertThat(outcome.ok()).isEqualTo(2);
            assertThat(outcome.millisAt(0)).isGreaterThan(39);
            assertThat(outcome.report().resent()).isZero();
            assertThat(server.connections()).isEqualTo(keptAlive ? 1 : 2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTP/1.0", "HTTP/1.1"})
    void aBodyWithNoLengthEndsWhenTheConnectionDoes(String version) throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            call.write(version + " 200 OK\r\n\r\nsome");
            Thread.sleep(40);
            call.socket().close();
        })) {
            LoadTotals outcome = twice(server, "POST");

            assertThat(outcome.ok()).isEqualTo(2);
            assertThat(outcome.millisAt(0)).isGreaterThan(39);
        }
    }

    @Test
    void aBodyLargerThanTheHeapIsDiscardedAsItStreams() throws IOException {
        byte[] megabyte = new byte[1 << 20];
        try (ScriptedServer server = new ScriptedServer(call -> {
            call.write("HTTP/1.1 200 OK\r\nContent-Length: " + 2100L * megabyte.length + "\r\n\r\n");
            for (int i = 0; i < 2100; i++) {
                call.socket().getOutputStream().write(megabyte);
            }
        })) {
            assertThat(TestOrders.to(server.endpoint())
                            .at(100, 10)
                            .timeout(50_000)
                            .run(DRIVER)
                            .ok())
                    .isEqualTo(1);
        }
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                arguments("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort", "closed"),
                arguments(CHUNKED + "2\r\nok\r\n", "closed"),
                arguments("HTTP/1.1 200 OK\r\nContent-", "closed"),
                arguments("HTTP/1.1 100 Continue\r\n\r\n", "closed"),
                arguments(CHUNKED + "zz\r\n", "protocol"),
                arguments("-ERR unknown command\r\n", "protocol"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aResponseThatIsCutShortOrIsNotHttpFails(String response, String kind) throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            call.write(response);
            call.socket().close();
        })) {
            assertThat(twice(server, "GET").failures()).containsExactly(entry(kind, 2L));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {OK, "stray"})
    void bytesAfterAResponseNeverPassForTheNextOne(String stray) throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            Thread.sleep(40);
            call.write(OK + stray);
        })) {
            assertThat(twice(server, "POST").ok()).isEqualTo(2);
            assertThat(server.connections()).isEqualTo(2);
        }
    }

    @Test
    void aResponseThatOnlyResemblesTheLastIsReadForItself() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            if (call.number() == 2) {
                call.write(OK.replace("200", "500"));
            } else if (call.number() == 4) {
                call.write(OK.substring(0, OK.length() - 1));
                Thread.sleep(40);
                call.write(OK.substring(OK.length() - 1));
            } else {
                call.write(OK);
            }
        })) {
            LoadTotals outcome = TestOrders.to(server.endpoint()).run(DRIVER);

            assertThat(outcome.ok()).isEqualTo(4);
            assertThat(outcome.failures()).containsExactly(entry("status 500", 1L));
            assertThat(outcome.millisAt(100)).isGreaterThan(39);
        }
    }

    @Test
    void aRedirectIsAFailureAndIsNotFollowed() throws IOException {
        try (ScriptedServer server =
                ScriptedServer.answering("HTTP/1.1 302 Found\r\nLocation: /there\r\nContent-Length: 0\r\n\r\n")) {
            assertThat(twice(server, "GET").failures()).containsExactly(entry("status 302", 2L));
            assertThat(server.calls()).extracting(ScriptedServer.Call::path).containsExactly("/", "/");
        }
    }

    @Test
    void expectReplacesTheStatusesThatSucceed() throws IOException {
        try (ScriptedServer server =
                new ScriptedServer(call -> call.write(call.number() < 3 ? OK.replace("200", "404") : OK))) {
            LoadTotals outcome = TestOrders.to(server.endpoint())
                    .requests(new LoadOrder.Request(
                            "miss", "GET", "/", Map.of(), null, null, Set.of(404), Map.of(), List.of(), null))
                    .run(DRIVER);

            assertThat(outcome.ok()).isEqualTo(3);
            assertThat(outcome.failures()).containsExactly(entry("status 200", 2L));
        }
    }

    private static LoadTotals twice(ScriptedServer server, String method) {
        return TestOrders.to(server.endpoint())
                .at(100, 20)
                .connections(1)
                .requests(TestOrders.request(method, "/", Map.of(), null))
                .run(DRIVER);
    }
}

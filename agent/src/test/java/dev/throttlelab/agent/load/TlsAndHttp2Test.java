package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.api.protocol.ReflectionOrder;
import io.grpc.TlsServerCredentials;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PfxOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class TlsAndHttp2Test {
    private static final String NAME = "shop.test";
    private static final String PASSWORD = "throwaway";

    @AutoClose
    private static final Driver DRIVER = new Driver();

    private static final Vertx SERVERS = EventLoops.start(1);
    private static PfxOptions key;
    private static String certificate;

    private final List<String> seen = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void makeCertificate(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("key.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        NAME,
                        "-dname",
                        "CN=" + NAME,
                        "-ext",
                        "san=dns:" + NAME,
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        key = new PfxOptions()
                .setValue(Buffer.buffer(Files.readAllBytes(store)))
                .setPassword(PASSWORD);
        byte[] der = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray())
                .getCertificate(NAME)
                .getEncoded();
        certificate = "-----BEGIN CERTIFICATE-----\n" + Base64.getMimeEncoder().encodeToString(der)
                + "\n-----END CERTIFICATE-----\n";
    }

    @AfterAll
    static void stopServers() {
        SERVERS.close().await();
    }

    @Test
    void grpcCallsAndReflectionGoOverTls() throws Exception {
        var credentials = TlsServerCredentials.newBuilder()
                .keyManager(key.getKeyManagerFactory(SERVERS).getKeyManagers())
                .build();
        try (var server = new GrpcTestServer(credentials, ProtoReflectionServiceV1.newInstance())) {
            Endpoint endpoint = server.endpoint(new Endpoint.Tls(NAME, certificate, false, null));
            var types = GrpcReflection.ask(DRIVER, new ReflectionOrder(endpoint, Map.of(), List.of()));

            assertThat(TestOrders.to(endpoint)
                            .descriptors(types.descriptorSet())
                            .requests(GrpcCallsTest.call("Say", "{}"))
                            .run(DRIVER)
                            .ok())
                    .isEqualTo(5);
            assertThat(server.seen).hasSize(5);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCertificateIsCheckedForItsAuthorityAndItsName(boolean http2) {
        int port = serve(secure(true), this::note);

        for (Endpoint.Tls wrong : List.of(
                new Endpoint.Tls(NAME, null, false, null), new Endpoint.Tls("other.test", certificate, false, null))) {
            Endpoint endpoint = endpoint(port, http2, wrong);
            assertThat(TestOrders.to(endpoint).run(DRIVER).failures()).containsExactly(entry("tls", 5L));
            ReadinessCheck.Reply reply = DRIVER.checkReady(new ReadinessCheck(endpoint, null, null));
            assertThat(reply.problem()).contains("certificate is not accepted", "load.tls.ca");
            assertThat(reply.permanent()).isTrue();
        }
        assertThat(seen).isEmpty();
    }

    @Test
    void aJourneyOverHttp2KeepsItsCookiesAndSendsNoHeaderThatIsForbidden() {
        int port = serve(new HttpServerOptions(), request -> {
            seen.add(request.headers().names().stream().sorted().toList() + " " + request.getHeader("Cookie"));
            request.response().putHeader("Set-Cookie", "sid=1").end();
        });
        Map<String, String> copied =
                Map.of("connection", "keep-alive", "Keep-Alive", "5", "Upgrade", "h2c", "TE", "gzip");

        LoadTotals outcome = TestOrders.to(endpoint(port, true, null))
                .journey(
                        "j",
                        0,
                        TestOrders.request("GET", "/", copied, null),
                        TestOrders.request("GET", "/", Map.of("TE", "trailers"), null))
                .run(DRIVER);

        assertThat(outcome.ok()).isEqualTo(10);
        assertThat(seen).containsOnly("[user-agent] null", "[cookie, te, user-agent] sid=1");
    }

    @ParameterizedTest
    @CsvSource({"false, HTTP_1_1", "true, HTTP_2"})
    void aGivenAuthorityIsTrusted(boolean http2, String version) {
        int port = serve(secure(true), this::note);

        LoadTotals outcome = TestOrders.to(endpoint(port, http2, new Endpoint.Tls(NAME, certificate, false, null)))
                .requests(TestOrders.request("POST", "/a", Map.of("X-Mine", "1"), "body"))
                .run(DRIVER);

        assertThat(outcome.ok()).isEqualTo(5);
        assertThat(seen).containsOnly(version + " " + NAME + " " + NAME + ":" + port + " /a 1 body");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void insecureAcceptsAnyCertificate(boolean http2) {
        Endpoint endpoint =
                endpoint(serve(secure(true), this::note), http2, new Endpoint.Tls("127.0.0.1", null, true, null));

        assertThat(TestOrders.to(endpoint).run(DRIVER).ok()).isEqualTo(5);
    }

    @Test
    void http2NeverFallsBackInSilence() {
        Endpoint endpoint = endpoint(serve(secure(false), this::note), true, new Endpoint.Tls(NAME, null, true, null));

        assertThat(TestOrders.to(endpoint).run(DRIVER).failures()).containsExactly(entry("protocol", 5L));
        assertThat(DRIVER.checkReady(new ReadinessCheck(endpoint, "/", null)))
                .isEqualTo(new ReadinessCheck.Reply("the server does not offer HTTP/2", true));
    }

    @Test
    void http2SpreadsItsRequestsOverConnectionsAndOpensMoreAtTheServersLimit() {
        List<HttpServerRequest> held = new ArrayList<>();
        int port = serve(
                new HttpServerOptions().setInitialSettings(new Http2Settings().setMaxConcurrentStreams(2)), request -> {
                    held.add(request);
                    if (held.size() == 40) {
                        held.forEach(one -> one.response().end(Buffer.buffer(new byte[200_000])));
                    }
                });

        LoadTotals outcome =
                TestOrders.to(endpoint(port, true, null)).at(400, 100).run(DRIVER);

        assertThat(outcome.ok()).isEqualTo(40);
        assertThat(outcome.report().connectionsOpened()).isEqualTo(20);
    }

    @Test
    void noHttp2ConnectionCarriesMostOfALightLoad() {
        Map<Object, Integer> byConnection = new ConcurrentHashMap<>();
        int port = serve(new HttpServerOptions(), request -> {
            byConnection.merge(request.connection(), 1, Integer::sum);
            request.response().end();
        });

        assertThat(TestOrders.to(endpoint(port, true, null))
                        .at(100, 1000)
                        .run(DRIVER)
                        .ok())
                .isEqualTo(100);
        assertThat(byConnection.values()).hasSizeGreaterThan(8).allMatch(count -> count < 50);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPostThatTheServerRefusesUnreadIsSentAgain(boolean byGoAway) {
        AtomicInteger count = new AtomicInteger();
        int port = serve(new HttpServerOptions(), request -> {
            // The last of the five, since a GOAWAY also refuses any later ones that share its connection.
            if (count.incrementAndGet() != 5) {
                request.response().end();
            } else if (byGoAway) {
                shutDownBefore(request);
            } else {
                request.response().reset(7);
            }
        });

        LoadTotals outcome = TestOrders.to(endpoint(port, true, null))
                .requests(TestOrders.request("POST", "/", Map.of(), "body"))
                .run(DRIVER);

        assertThat(outcome.ok()).isEqualTo(5);
        assertThat(outcome.report().resent()).isEqualTo(1);
    }

    @Test
    void everyPostPastTheLastStreamOfAGoAwayIsSentAgain() {
        List<HttpServerRequest> received = new ArrayList<>();
        int port = serve(new HttpServerOptions(), request -> {
            received.add(request);
            if (received.size() == 5) {
                received.subList(0, 2).forEach(served -> served.response().end());
                shutDownBefore(received.get(2));
            } else if (received.size() > 5) {
                request.response().end();
            }
        });

        LoadTotals outcome = TestOrders.to(endpoint(port, true, null))
                .connections(1)
                .requests(TestOrders.request("POST", "/", Map.of(), "body"))
                .run(DRIVER);

        assertThat(outcome.ok()).isEqualTo(5);
        assertThat(outcome.report().resent()).isEqualTo(3);
    }

    @Test
    void aStreamThatHangsOrIsResetCostsNoOtherRequestItsConnection() {
        AtomicInteger count = new AtomicInteger();
        int port = serve(new HttpServerOptions(), request -> {
            int number = count.getAndIncrement();
            if (number == 3) {
                request.response().reset(2);
            } else if (number != 1) {
                request.response().end();
            }
        });

        LoadTotals outcome = TestOrders.to(endpoint(port, true, null))
                .at(10, 2000)
                .timeout(1500)
                .run(DRIVER);

        assertThat(outcome.timedOut()).isEqualTo(1);
        assertThat(outcome.failures()).containsExactly(entry("closed", 1L));
        assertThat(outcome.report().connectionsOpened())
                .as("those that it spreads over")
                .isEqualTo(16);
    }

    @Test
    void aServerThatRetiresItsConnectionsLosesNoRequest() {
        AtomicInteger count = new AtomicInteger();
        int port = serve(new HttpServerOptions(), request -> {
            if (count.incrementAndGet() % 5 == 0) {
                request.connection().goAway(0);
            }
            request.response().end();
        });

        LoadTotals outcome =
                TestOrders.to(endpoint(port, true, null)).at(20, 600).run(DRIVER);

        assertThat(outcome.ok()).isEqualTo(12);
        assertThat(outcome.report().connectionsOpened()).isGreaterThan(1);
    }

    /** A graceful shutdown: first a notice, then the last stream that will be served. */
    private static void shutDownBefore(HttpServerRequest request) {
        request.connection().goAway(0, Integer.MAX_VALUE).goAway(0, (int) Math.max(0, request.streamId() - 2));
    }

    private void note(HttpServerRequest request) {
        request.body().onSuccess(body -> {
            seen.add(String.join(
                    " ",
                    request.version().name(),
                    request.connection().indicatedServerName(),
                    request.authority().toString(),
                    request.uri(),
                    request.getHeader("X-Mine"),
                    body.toString()));
            request.response().end("ok");
        });
    }

    private static HttpServerOptions secure(boolean http2) {
        return new HttpServerOptions()
                .setSsl(true)
                .setSni(true)
                .setUseAlpn(http2)
                .setKeyCertOptions(key);
    }

    private static int serve(HttpServerOptions options, Handler<HttpServerRequest> handler) {
        return SERVERS.createHttpServer(options)
                .requestHandler(handler)
                .exceptionHandler(refused -> {})
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    private static Endpoint endpoint(int port, boolean http2, Endpoint.Tls tls) {
        return new Endpoint("127.0.0.1", port, http2, tls);
    }
}

package dev.throttlelab.run.trial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.agent.load.Driver;
import dev.throttlelab.agent.load.LoadSession;
import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.plan.parse.StoredCells;
import dev.throttlelab.runtime.Replica;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a plan's text to what a server receives, and from its response to the outcome. */
@Timeout(120)
class RequestsOnTheWireIT {
    /** The padding puts "needle" across two blocks of the search. */
    private static final String DOCUMENT = "{\"pad\":\"" + "x".repeat(8194)
            + "needle\",\"ok\":true,\"id\":7,\"tags\":[\"é\",null],\"token\":\"t0ken\"}";

    @AutoClose
    private static final Driver DRIVER = new Driver();

    private static final Vertx SERVERS = EventLoops.start(1);
    private static final List<String> SEEN = new CopyOnWriteArrayList<>();

    @TempDir
    static Path folder;

    private static Buffer compressed;
    private static Buffer bomb;
    private static int plainPort;

    @BeforeAll
    static void start() throws Exception {
        compressed = gzip(DOCUMENT.getBytes(UTF_8), 1);
        bomb = gzip(new byte[1 << 20], 65);
        plainPort = serve(new HttpServerOptions());
        openssl("req -x509 -nodes -subj /CN=localhost -newkey rsa:2048 -keyout server.key -out server.pem");
    }

    @BeforeEach
    void forget() {
        SEEN.clear();
    }

    @AfterAll
    static void stop() {
        SERVERS.close().await();
    }

    @ParameterizedTest
    @CsvSource({"1.1, /plain", "1.1, /chunked", "1.1, /gzip", "2, /plain", "2, /gzip"})
    void checksAndCapturesReadEveryFormOfBody(String http, String path) {
        String check =
                "{contains: [needle, é], json: {/ok: true, /id: 7.0, /tags: [é, null], /token: '{{t}}'}, header: {content-type: application/json}}";
        LoadReport.Request outcome = drive(
                plainPort,
                "http: " + http + ", setup: {path: " + path
                        + ", capture: {t: /token}, check: {json: {/id: 7}}}, requests: {path: " + path + ", check: "
                        + check + "}");

        assertThat(outcome.failures()).isEmpty();
        assertThat(outcome.ok()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /gzip    | {contains: needles}               | check: contains 'needles'
            /plain   | {contains: '${SECRET}'}           | check: contains '${SECRET}'
            /plain   | {json: {/ok: true, /id: '7'}}     | check: json /id is "7"
            /plain   | {json: {/none: null}}             | check: json /none is null
            /plain   | {json: {/id: '{{eight}}'}}        | check: json /id is "{{eight}}"
            /cut     | {json: {/ok: true}}               | check: json /ok is true
            /plain   | {header: {Content-Type: applica}} | check: header Content-Type is 'applica'
            /missing | {contains: absent}                | status 404
            /bomb    | {contains: a}                     | check: not checked, since the body is larger than 64 MiB when decompressed
            /broken  | {json: {/ok: true}}               | check: not checked, since the body is not valid gzip
            /brotli  | {contains: a}                     | check: not checked, since the body has an encoding other than gzip or deflate; change Accept-Encoding
            """)
    void aMissNamesItsCheck(String path, String check, String failure) {
        assertThat(drive(plainPort, "values: {eight: [8]}, requests: {path: " + path + ", check: " + check + "}")
                        .failures())
                .containsExactly(entry(failure, 2L));
    }

    @Test
    void aPlaceholderInACheckMatchesANumber() {
        assertThat(drive(plainPort, "values: {id: [7]}, requests: {check: {json: {/id: '{{id}}'}}}")
                        .ok())
                .isEqualTo(2);
    }

    @Test
    void aSetupRequestThatMissesItsCheckFailsTheTrial() {
        assertThatThrownBy(() -> drive(plainPort, "setup: {name: login, path: /gzip, check: {contains: welcome}}"))
                .hasMessage("the setup request 'login' failed its check: contains 'welcome'");
    }

    @Test
    void aRequestTakesOneRowAndFourBracesSendTwo() throws IOException {
        Files.writeString(folder.resolve("users.csv"), "Users;\nid;doc\n1;\"{\"\"n\"\":1}\"\n;\n2;[2]\n");
        drive(
                plainPort,
                "values: {u: users.csv}, requests: {method: POST, path: '/{{u.id}}/{{{{u}}', body: '[{{u.doc}},\"{{{{u}}\"]', headers: {Host: h}}",
                "load.rate=2000");

        assertThat(SEEN).containsOnly("h /1/%7B%7Bu%7D%7D [{\"n\":1},\"{{u}}\"]", "h /2/%7B%7Bu%7D%7D [[2],\"{{u}}\"]");
    }

    @Test
    void theReadinessRequestCarriesThePlansHost() {
        Cell cell = cell("values: {shop: [tea]}, requests: [{path: /a}, {headers: {host: '{{shop}}.test'}}]");

        assertThat(ready(cell, plainPort).problem()).isNull();
        assertThat(SEEN).containsExactly("tea.test /ready ");
    }

    @ParameterizedTest
    @CsvSource({
        "1.1, genrsa -traditional -out client.key 2048",
        "2, ecparam -genkey -name prime256v1 -out client.key",
        "1.1, genpkey -algorithm ed25519 -out client.key"
    })
    void aClientCertificateIsPresented(String http, String makeKey) throws Exception {
        openssl(makeKey);
        openssl("req -x509 -subj /CN=client -key client.key -out client.pem");
        int port = serve(new HttpServerOptions()
                .setSsl(true)
                .setUseAlpn(true)
                .setClientAuth(ClientAuth.REQUIRED)
                .setKeyCertOptions(new PemKeyCertOptions()
                        .addKeyPath(folder + "/server.key")
                        .addCertPath(folder + "/server.pem"))
                .setTrustOptions(new PemTrustOptions().addCertPath(folder + "/client.pem")));
        String load = "http: " + http + ", tls: {ca: server.pem, cert: client.pem, key: client.key}";
        Cell cell = cell(load);

        assertThat(ready(cell, port).problem()).isNull();
        assertThat(drive(port, load).ok()).isEqualTo(2);
        assertThat(drive(port, "http: " + http + ", tls: {ca: server.pem}").ok())
                .isZero();
        assertThat(cell + " " + endpoint(cell, port))
                .doesNotContain(cell.load().tls().client().key(), "PRIVATE KEY");
        assertThat(StoredCells.json(cell)).doesNotContain("PRIVATE KEY", "CERTIFICATE");
        assertThatThrownBy(() -> cell("tls: {cert: client.pem, key: server.key}"))
                .hasMessageContaining("is not that of the first certificate in client.pem");
    }

    @Test
    void aKeyThatCannotBeUsedIsRefusedAndNotQuoted() throws Exception {
        openssl("pkey -in server.key -aes256 -passout pass:word -out locked.key");

        assertThatThrownBy(() -> cell("tls: {cert: server.pem, key: locked.key}"))
                .hasMessageContaining("locked.key has a passphrase");
        assertThatThrownBy(() -> cell("tls: {cert: server.pem}"))
                .hasMessageContaining("server.pem holds no private key");
        assertThatThrownBy(() -> cell("tls: {key: server.key}")).hasMessageContaining("add load.tls.cert");
        assertThatThrownBy(() -> cell("tls: {cert: server.pem, key: '-----BEGIN PRIVATE KEY----- abc'}"))
                .hasMessageContaining("not its content")
                .hasMessageNotContaining("abc");
    }

    private static Cell cell(String load, String... overrides) {
        String plan = "target: {image: a}\nload: {rate: 100, duration: 20ms, arrivals: constant, " + load + "}";
        return PlanReader.read(plan, folder.resolve("plan.yaml"), List.of(overrides), Map.of("SECRET", "hunter2"))
                .cells()
                .get(0);
    }

    private static Endpoint endpoint(Cell cell, int port) {
        return LoadOrders.endpoint(cell, new Replica(Service.TARGET, "127.0.0.1", port, null, 0, null, null));
    }

    private static ReadinessCheck.Reply ready(Cell cell, int port) {
        return DRIVER.checkReady(new ReadinessCheck(endpoint(cell, port), "/ready", LoadOrders.host(cell.load())));
    }

    private static LoadReport.Request drive(int port, String load, String... overrides) {
        Cell cell = cell(load, overrides);
        LoadOrder order = LoadOrders.load(cell.load(), 0, List.of(endpoint(cell, port)), 0, 1, null);
        try (LoadSession session = DRIVER.prepare(Protocol.read(Protocol.write(order), LoadOrder.class))) {
            session.start(new LoadOrder.Start(false, 0, System.nanoTime()));
            return session.report().requests().get(0);
        }
    }

    private static int serve(HttpServerOptions options) {
        return SERVERS.createHttpServer(options)
                .requestHandler(request -> request.body().onSuccess(body -> answer(request, body)))
                .exceptionHandler(refused -> {})
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    private static void answer(HttpServerRequest request, Buffer body) {
        SEEN.add(request.authority() + " " + request.uri() + " " + body);
        HttpServerResponse response = request.response().putHeader("Content-Type", "application/json; charset=utf-8");
        switch (request.path()) {
            case "/gzip" ->
                response.putHeader("Content-Encoding", "gzip").setChunked(true).end(compressed);
            case "/bomb" -> response.putHeader("Content-Encoding", "gzip").end(bomb);
            case "/broken" -> response.putHeader("Content-Encoding", "gzip").end(compressed.slice(0, 30));
            case "/brotli" -> response.putHeader("Content-Encoding", "br").end("a");
            case "/cut" -> response.end("{\"ok\":true,\"items\":[");
            case "/missing" -> response.setStatusCode(404).end();
            case "/chunked" -> {
                response.setChunked(true).write(DOCUMENT.substring(0, DOCUMENT.indexOf("dle")));
                response.end(DOCUMENT.substring(DOCUMENT.indexOf("dle")));
            }
            default -> response.end(DOCUMENT);
        }
    }

    private static Buffer gzip(byte[] bytes, int times) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(out)) {
            for (int i = 0; i < times; i++) {
                gzip.write(bytes);
            }
        }
        return Buffer.buffer(out.toByteArray());
    }

    private static void openssl(String arguments) throws Exception {
        Process process = new ProcessBuilder(("openssl " + arguments).split(" ", -1))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}

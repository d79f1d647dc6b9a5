package dev.throttlelab.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real k6, against a server that notes what it gets and answers {@code /slow} after 400 ms. */
class K6IT {
    private static final String SECRET = "hunter2";

    /** In every response, so that only the script comes to know it. */
    private static final String TOKEN = "swordfish";

    private final Queue<String> received = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private HttpServer server;

    @TempDir
    Path folder;

    @BeforeEach
    void startServer() throws IOException {
        Needs.programs("k6");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            received.add(path);
            if (path.equals("/slow")) {
                Interruption.sleep(Duration.ofMillis(400));
            }
            exchange.getResponseHeaders().add("Token", TOKEN);
            exchange.sendResponseHeaders(path.equals("/gone") ? 404 : 200, -1);
            exchange.close();
        });
        server.start();
    }

    @AfterEach
    void stopServer() {
        if (server != null) {
            server.stop(0);
        }
        threads.shutdownNow();
    }

    @Test
    void theWindowHasTheScriptsOwnRequestsAndTheRunKeepsNoSecret() throws IOException {
        write(url(), "warmup: 500ms", """
                export const options = {
                  scenarios: {a: {executor: 'constant-arrival-rate', rate: 10, duration: '1s', preAllocatedVUs: 20}},
                  thresholds: {http_req_duration: [{threshold: 'max<1', abortOnFail: true}]},
                };
                export function setup() { get('/login'); return 'slow'; }
                export function teardown() { get('/logout'); }
                export default function (path) {
                  if (__VU > 20) get('/stranger');
                  get(`/${path}?key=${__ENV.SHOP_KEY}`);
                }
                """);

        JsonNode cell = run().expecting(ExitCode.OK).json().at("/cells/0");

        assertThat(received).startsWith("/login").endsWith("/logout").doesNotContain("/stranger");
        assertThat(cell.get("by_request").findValuesAsText("name")).containsExactly("/slow");
        assertThat(cell.at("/requests/ok").asInt()).isBetween(9, 11).isLessThan(received.size() - 2);
        assertThat(cell.at("/latency_ms/p50").asDouble()).isBetween(400.0, 700.0);
        assertNoSecretStored();
    }

    @Test
    void aClosedLoopMeetsNoGoalAndItsErrorsAreShown() throws IOException {
        write(url() + "\ngoals: [p50 < 5s]", "", """
                import exec from 'k6/execution';
                export const options = {vus: 3, iterations: 6};
                export default async function () {
                  get('/slow', {tags: {name: 'page'}});
                  if (exec.scenario.iterationInTest == 0) {
                    get('/gone', {tags: {name: 'gone'}});
                    throw new TypeError(`no ${get('/login').headers.Token}`);
                  }
                }
                """);

        Program.Result result = run();
        JsonNode cell = result.json().at("/cells/0");

        assertThat(cell.at("/requests/ok").asInt()).as(result.err()).isEqualTo(7);
        assertThat(cell.at("/requests/failed").asInt()).isEqualTo(2);
        assertThat(cell.at("/goals/0/met").asBoolean(true)).isFalse();
        assertThat(result.out()).contains("use the executor constant-arrival-rate", "TypeError at script.js:9:");
        assertNoSecretStored();
    }

    @Test
    void aScriptThatFailsLeavesItsTokenNeitherInItsErrorNorInTheTargetsLog() throws IOException {
        Needs.cgroups();
        Needs.programs("node");
        Files.writeString(folder.resolve("shop.js"), """
                require('http').createServer((request, response) => {
                  console.log(request.url);
                  response.end('%s');
                }).listen(process.env.PORT, '127.0.0.1');
                """.formatted(TOKEN));
        write("target: {command: [node, shop.js]}", "", """
                export const options = {iterations: 1};
                export function setup() { const token = get('/login').body; get(`/${token}`); throw new Error(token); }
                export default function () {}
                """);

        Program.Result result = run();

        assertThat(result.out() + result.err())
                .contains("k6 exited with code 107: Error at script.js:4:")
                .doesNotContain(TOKEN);
        assertNoSecretStored();
    }

    @Test
    @Tag("long")
    void droppedIterationsDoNotLookLikeLessLoad() throws IOException {
        write(url(), "warmup: 0s", """
                export const options = {
                  scenarios: {a: {executor: 'constant-arrival-rate', rate: 10, duration: '3s', preAllocatedVUs: 1}},
                };
                export default function () { get('/slow'); get('/fast'); }
                """);

        JsonNode requests = run().json().at("/cells/0/requests");

        assertThat(requests.get("scheduled").asInt()).isBetween(54, 62);
        assertThat(requests.get("dropped").asInt()).isGreaterThan(40);
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void k6EndsWithTheRun(boolean killed) throws IOException {
        write(url(), "", """
                export const options = {vus: 1, duration: '1m'};
                export default function () { get('/slow'); }
                """);
        try (Program run = new Program(folder, Map.of(), "run", "plan.yaml")) {
            Shell.await("k6 sends", () -> !received.isEmpty());
            List<ProcessHandle> k6 = run.process()
                    .children()
                    .filter(child -> child.info().command().orElse("").endsWith("/k6"))
                    .toList();
            assertThat(k6).hasSize(1);

            assertThat(killed ? run.process().destroyForcibly() : run.process().destroy())
                    .isTrue();

            assertThat(k6.get(0).onExit()).succeedsWithin(Duration.ofSeconds(15));
        }
    }

    /** Six requests at once need ten periods of quota: were the clocks apart, they would not meet their freezes. */
    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"local", "docker"})
    void theQuotaIsBlamedForItsTail(String runtime) throws IOException {
        Needs.docker();
        Needs.cgroups();
        write("target: {burn: 20ms}\nlimits: {cpus: 0.12}", "warmup: 2s", """
                export const options = {
                  scenarios: {a: {executor: 'constant-arrival-rate', rate: 39, timeUnit: '1m', duration: '30s', preAllocatedVUs: 10}},
                };
                export default function () { http.batch(Array(6).fill(__ENV.BASE_URL)); }
                """);

        Program.Result result = Program.run(folder, "run", "plan.yaml", "--format=json", "--runtime=" + runtime);

        assertThat(result.expecting(ExitCode.OK)
                        .json()
                        .at("/cells/0/tail/cause")
                        .asText())
                .isEqualTo("quota");
    }

    @Test
    @Tag("long")
    void whatTheLastIterationsSendAfterTheWindowAddsNothingToTheCostOfARequest() throws IOException {
        Needs.cgroups();
        write("target: {burn: 100ms}", "warmup: 0s", """
                import { sleep } from 'k6';
                export const options = {
                  scenarios: {a: {executor: 'constant-arrival-rate', rate: 1, duration: '6s', preAllocatedVUs: 10}},
                };
                export default function () { get('/'); sleep(7); get('/'); get('/'); }
                """);

        Program.Result result = Program.run(folder, "run", "plan.yaml", "--format=json", "--runtime=local");

        assertThat(result.json().at("/cells/0/cpu/per_request_ms").asDouble())
                .as(result.out())
                .isBetween(90.0, 190.0);
    }

    /** The service answers after 400 ms, and with 200 only to the opened file's text and the variable's value. */
    @Test
    @Tag("long")
    void aScriptReachesAStackThatIsCutOffFromThisMachine() throws IOException {
        Needs.docker();
        Needs.compose();
        Needs.programs("node");
        Files.writeString(folder.resolve("compose.yaml"), """
                services:
                  web:
                    image: %s
                    entrypoint: [node, -e]
                    command:
                      - >-
                        require('http').createServer((q, r) => setTimeout(() =>
                        r.writeHead(/^.items.key=h.{6}$$/.test(q.url) ? 200 : 400).end(), 400)).listen(8080)
                """.formatted(PackagedImage.of("node", 8080)));
        Files.writeString(folder.resolve("path.txt"), "/items");
        write("target: {compose: compose.yaml, service: web, port: 8080}", "warmup: 500ms", """
                const path = open('./path.txt');
                export const options = {
                  scenarios: {a: {executor: 'constant-arrival-rate', rate: 10, duration: '2s', preAllocatedVUs: 20}},
                };
                export default function () { get(`${path}?key=${__ENV.SHOP_KEY}`); }
                """);

        Program.Result result = run();
        JsonNode cell = result.json().at("/cells/0");

        assertThat(cell.at("/requests/ok").asInt()).as(result.err()).isBetween(18, 22);
        assertThat(cell.at("/requests/failed").asInt()).isZero();
        assertThat(cell.at("/driver/cpu_us_per_request").asDouble()).isPositive();
        assertThat(result.out()).doesNotContain("counts as latency");
        assertNoSecretStored();
    }

    private String url() {
        return "target: {url: 'http://127.0.0.1:" + server.getAddress().getPort() + "'}";
    }

    private void write(String plan, String load, String script) throws IOException {
        Files.writeString(
                folder.resolve("plan.yaml"), plan + "\nrepetitions: 1\nload: {k6: script.js, " + load + "}\n");
        Files.writeString(folder.resolve("script.js"), """
                import http from 'k6/http';
                const get = (path, options) => http.get(__ENV.BASE_URL + path, options);
                """ + script);
    }

    private Program.Result run() {
        return Program.run(folder, Map.of("SHOP_KEY", SECRET), "run", "plan.yaml", "--out=run", "--format=json");
    }

    private void assertNoSecretStored() throws IOException {
        try (Stream<Path> walk = Files.walk(folder.resolve("run"))) {
            assertThat(walk.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file ->
                            assertThat(Files.readString(file, ISO_8859_1)).doesNotContain(SECRET, TOKEN));
        }
    }
}

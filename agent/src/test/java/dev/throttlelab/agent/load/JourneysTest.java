package dev.throttlelab.agent.load;

import static dev.throttlelab.agent.load.TestOrders.capturing;
import static dev.throttlelab.agent.load.TestOrders.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.JourneyReport;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class JourneysTest {
    private static final Driver DRIVER = new Driver();

    @AfterAll
    static void stop() {
        DRIVER.close();
    }

    @Test
    void eachJourneyHasItsOwnValuesCookiesAndCapturesOnOneReplica() throws IOException {
        // A step's path ends with all that its journey has been given, so the last one shows whether anything got
        // mixed.
        ScriptedServer.Script script = call -> {
            String[] parts = call.path().split("/", -1);
            String mark = parts[parts.length - 1];
            switch (parts[1]) {
                case "login" ->
                    call.reply("", "Set-Cookie: site=" + call.socket().getLocalPort(), "Set-Cookie: sid=setup");
                case "new" -> call.reply("{\"id\": " + mark + "}", "Set-Cookie: sid=" + mark + "; Path=/");
                case "item" -> call.reply("", "Location: http://elsewhere.example/form/" + mark);
                case "form" ->
                    call.reply(
                            gzip("x".repeat(9000) + "<input value=\"a&#43;" + mark + "\">"),
                            "Content-Encoding: gzip",
                            "Content-Type: text/html");
                default -> call.reply("");
            }
        };
        try (ScriptedServer one = new ScriptedServer(script);
                ScriptedServer two = new ScriptedServer(script)) {
            TestOrders orders = TestOrders.to(one.endpoint(), two.endpoint())
                    .at(20_000, 4)
                    .connections(24)
                    .setup(get("/login"))
                    .values(Map.of("n", LoadOrder.Values.range(1, 1_000_000_000)))
                    .journey(
                            "buy",
                            0,
                            capturing("/new/{{n}}", "id", Capture.of("/id")),
                            capturing("/item/{{id}}", "next", Capture.of("Location")),
                            capturing("{{next}}", "csrf", new Capture(Capture.Kind.PATTERN, "value=\"([^\"]+)")),
                            get("/end/{{csrf}}/{{n}}"));
            for (int driver = 0; driver < 2; driver++) {
                try (LoadSession session =
                        new LoadSession(DRIVER, orders.driver(driver, 2).order(), new SessionSecrets(), 8)) {
                    LoadReport report = window(session);

                    assertThat(report.eventLoops()).isEqualTo(2);
                    assertThat(report.requests())
                            .extracting(LoadReport.Request::ok)
                            .containsOnly(40L);
                    assertThat(report.journeys().whole().get(0).ok()).isEqualTo(40);
                    assertThat(Arrays.stream(report.journeys().trace().replica())
                                    .sum())
                            .isEqualTo(80);
                }
            }

            for (ScriptedServer server : List.of(one, two)) {
                assertThat(server.calls())
                        .filteredOn(call -> call.path().startsWith("/end"))
                        .allSatisfy(call -> {
                            String n = call.path().split("/", -1)[3];
                            assertThat(call.path()).isEqualTo("/end/a%2B" + n + "/" + n);
                            assertThat(call.headers())
                                    .containsEntry(
                                            "Cookie",
                                            "site=" + server.endpoint().port() + "; sid=" + n);
                        })
                        .extracting(ScriptedServer.Call::path)
                        .hasSize(40)
                        .doesNotHaveDuplicates();
            }
        }
    }

    @Test
    void aStepIsDueAfterTheOneBeforeAndItsThinkTimeWhichIsNoLatency() throws IOException {
        try (ScriptedServer server = slowAt("/a", 60)) {
            LoadReport report = TestOrders.to(server.endpoint())
                    .at(2, 500)
                    .journey("j", 7, get("/a"), get("/b"))
                    .run(DRIVER)
                    .report();

            JourneyReport.Trace trace = report.journeys().trace();
            assertThat(trace.request()).containsExactly(0, 1);
            assertThat(trace.untilNanos()).isEqualTo(Long.MAX_VALUE);
            assertThat(trace.latencyMicros()[0]).isGreaterThan(60_000);
            long thought = (trace.dueNanos()[1] - trace.dueNanos()[0]) / 1000 - trace.latencyMicros()[0];
            assertThat(thought).isBetween(6999L, 7001L);
            long sum = Arrays.stream(trace.latencyMicros()).sum();
            assertThat(Histograms.decode(report.journeys().whole().get(0).okLatency())
                            .getMaxValue())
                    .isBetween(sum - 2, sum + sum / 500);
        }
    }

    @Test
    void aShortThinkTimeWakesTheLoopEarly() throws IOException {
        try (ScriptedServer server = slowAt("", 0)) {
            LoadOrder.Request[] steps =
                    IntStream.range(0, 60).mapToObj(i -> get("/" + i)).toArray(LoadOrder.Request[]::new);

            LoadTotals outcome = TestOrders.to(server.endpoint())
                    .at(2, 500)
                    .journey("j", 1, steps)
                    .run(DRIVER);

            assertThat(outcome.ok()).isEqualTo(60);
            assertThat(outcome.lagMillisAt(50)).isLessThan(8);
        }
    }

    @Test
    void theWaitForAConnectionCountsInAStepsLatency() throws IOException {
        try (ScriptedServer server = slowAt("/a", 100)) {
            LoadReport report = TestOrders.to(server.endpoint())
                    .at(100, 30)
                    .connections(1)
                    .journey("j", 0, get("/a"), get("/b"))
                    .run(DRIVER)
                    .report();

            // The first journey's second step waits behind the first steps of the other two.
            assertThat(server.calls())
                    .extracting(ScriptedServer.Call::path)
                    .containsExactly("/a", "/a", "/a", "/b", "/b", "/b");
            assertThat(Histograms.decode(report.requests().get(1).okLatency()).getMaxValue())
                    .isGreaterThan(200_000);
        }
    }

    @Test
    void aFailedStepEndsItsJourneyAndTheRestAreCountedAsNotSent() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            switch (call.path()) {
                case "/denied" -> call.write(ScriptedServer.OK.replace("200", "403"));
                case "/silent" -> {}
                default -> call.reply("a".repeat(200));
            }
        })) {
            Map<LoadOrder.Request, Map<String, Long>> failures = Map.of(
                    get("/denied"),
                    Map.of("status 403", 2L),
                    get("/silent"),
                    Map.of(),
                    capturing("/", "id", Capture.of("/id")),
                    Map.of("capture: id", 2L),
                    capturing("/", "id", new Capture(Capture.Kind.PATTERN, "b(.)")),
                    Map.of("capture: id", 2L),
                    capturing("/", "id", new Capture(Capture.Kind.PATTERN, "a*a*a*a*a*a*b")),
                    Map.of("capture: id, since the body takes too long to search with this pattern", 2L));
            failures.forEach((step, kinds) -> {
                LoadReport report = TestOrders.to(server.endpoint())
                        .at(100, 20)
                        .timeout(kinds.isEmpty() ? 600 : 20_000)
                        .journey("j", 0, get("/first"), step, get("/never"), get("/never"))
                        .run(DRIVER)
                        .report();

                assertThat(report.requests())
                        .extracting(LoadReport.Request::ok, LoadReport.Request::notSent)
                        .containsExactly(tuple(2L, 0L), tuple(0L, 0L), tuple(0L, 2L), tuple(0L, 2L));
                assertThat(List.of(
                                report.requests().get(1),
                                report.journeys().whole().get(0)))
                        .extracting(LoadReport.Request::failures, LoadReport.Request::timedOut)
                        .containsOnly(tuple(kinds, kinds.isEmpty() ? 2L : 0L));
            });
            assertThat(server.calls()).extracting(ScriptedServer.Call::path).doesNotContain("/never");
        }
    }

    @Test
    void journeysThatTheWarmUpLeftOpenGoOnInTheWindowWithTheirValues() throws IOException {
        try (ScriptedServer server = slowAt("", 0);
                LoadSession session = DRIVER.prepare(TestOrders.to(server.endpoint())
                        .at(100, 300)
                        .values(Map.of("n", LoadOrder.Values.range(1, 1_000_000_000)))
                        .journey("j", 105, get("/a/{{n}}"), get("/b/{{n}}"))
                        .order())) {
            session.start(new LoadOrder.Start(true, 1, System.nanoTime()));
            long left = session.report().journeys().openAtEnd();
            LoadReport window = window(session);

            assertThat(left)
                    .isBetween(10L, 11L)
                    .isEqualTo(window.journeys().openAtStart())
                    .isEqualTo(window.journeys().openAtEnd());
            assertThat(window.requests()).extracting(LoadReport.Request::ok).containsExactly(30L, 30L);
            assertThat(window.journeys().whole().get(0).ok()).isEqualTo(30);
            List<String> paths =
                    server.calls().stream().map(ScriptedServer.Call::path).toList();
            assertThat(paths)
                    .doesNotHaveDuplicates()
                    .allSatisfy(path -> assertThat(paths).contains(path.replace("/b/", "/a/")));
        }
    }

    @Test
    void aSlowServiceGetsAsManyStepsAsAFastOne() throws IOException {
        try (ScriptedServer server = slowAt("/a", 300)) {
            LoadReport report = TestOrders.to(server.endpoint())
                    .at(100, 100)
                    .journey("j", 0, get("/a"), get("/b"))
                    .run(DRIVER)
                    .report();

            assertThat(report.requests()).extracting(LoadReport.Request::ok).containsExactly(10L, 10L);
            assertThat(report.journeys().openAtEnd()).isZero();
            assertThat(report.okInWindow()).isZero();
        }
    }

    @Test
    void anOpenJourneyTakesARenewedTokenButStaysInTheSessionOfItsCookies() throws IOException {
        for (boolean cookie : List.of(false, true)) {
            try (ScriptedServer server = new ScriptedServer(
                    call -> call.reply("{\"t\": " + call.number() + "}", cookie ? "Set-Cookie: s=1" : "X: y"))) {
                TestOrders.to(server.endpoint())
                        .at(2, 500)
                        .setup(capturing("/login", "t", Capture.of("/t")))
                        .setupEvery(50)
                        .journey("j", 400, get("/step/{{t}}"), get("/step/{{t}}"))
                        .run(DRIVER);

                assertThat(server.calls().stream()
                                .map(ScriptedServer.Call::path)
                                .filter(path -> path.startsWith("/step"))
                                .distinct())
                        .hasSize(cookie ? 1 : 2);
            }
        }
    }

    private static LoadReport window(LoadSession session) {
        session.start(new LoadOrder.Start(false, 0, System.nanoTime()));
        return session.report();
    }

    private static ScriptedServer slowAt(String path, long millis) throws IOException {
        return new ScriptedServer(call -> {
            Thread.sleep(call.path().equals(path) ? millis : 0);
            call.reply("");
        });
    }

    private static String gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(ISO_8859_1));
        }
        return bytes.toString(ISO_8859_1);
    }
}

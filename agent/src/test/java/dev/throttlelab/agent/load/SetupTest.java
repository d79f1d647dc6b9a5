package dev.throttlelab.agent.load;

import static dev.throttlelab.agent.load.TestOrders.capturing;
import static dev.throttlelab.agent.load.TestOrders.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.LoadOrder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** The setup's cookies, and its renewal under load. */
class SetupTest {
    private static final Driver DRIVER = new Driver();

    @AfterAll
    static void stop() {
        DRIVER.close();
    }

    @Test
    void eachReplicaGetsItsOwnCookiesWithEveryRequest() throws IOException {
        ScriptedServer.Script script =
                call -> call.reply("", "Set-Cookie: sid=" + call.socket().getLocalPort() + call.path());
        try (ScriptedServer one = new ScriptedServer(script);
                ScriptedServer two = new ScriptedServer(script)) {
            TestOrders.to(one.endpoint(), two.endpoint())
                    .at(200, 100)
                    .setup(get("/form"), get("/login"))
                    .values(Map.of("n", LoadOrder.Values.range(1, 9)))
                    .requests(get("/fixed"), get("/drawn/{{n}}"))
                    .run(DRIVER);

            for (ScriptedServer server : List.of(one, two)) {
                String sid = "sid=" + server.endpoint().port();
                assertThat(headers(server, "/login", "Cookie")).containsExactly(sid + "/form");
                assertThat(headers(server, "/fixed", "Cookie")).containsOnly(sid + "/login");
                assertThat(headers(server, "/drawn", "Cookie")).containsOnly(sid + "/login");
            }
        }
    }

    @Test
    void aCookieIsNoLongerSentOnceItHasExpired() throws IOException {
        try (ScriptedServer server =
                new ScriptedServer(call -> call.reply("", "Set-Cookie: flash=1; Max-Age=1", "Set-Cookie: sid=2"))) {
            TestOrders.to(server.endpoint())
                    .at(10, 1600)
                    .setup(get("/login"))
                    .requests(get("/me"))
                    .run(DRIVER);

            assertThat(headers(server, "/me", "Cookie"))
                    .startsWith("flash=1; sid=2")
                    .endsWith("sid=2");
        }
    }

    @Test
    void aRenewalReplacesTokenAndCookieTogetherWithNoGapInTheLoad() throws IOException {
        SessionSecrets secrets = new SessionSecrets();
        AtomicInteger logins = new AtomicInteger();
        try (ScriptedServer server = new ScriptedServer(call -> {
                    if (call.path().equals("/login")) {
                        int login = logins.incrementAndGet();
                        Thread.sleep(login == 1 ? 0 : 200);
                        call.reply("{\"t\": \"token-" + login + "\"}", "Set-Cookie: sid=session-" + login);
                    } else {
                        call.reply("");
                    }
                });
                LoadSession session = DRIVER.prepare(
                        TestOrders.to(server.endpoint())
                                .at(100, 1000)
                                .setup(capturing("/login", "t", Capture.of("/t")))
                                .setupEvery(100)
                                .requests(get("/{{t}}"))
                                .order(),
                        secrets)) {
            session.start(new LoadOrder.Start(false, 0, System.nanoTime()));
            LoadTotals outcome = new LoadTotals(session.report());

            assertThat(outcome.ok()).isEqualTo(100);
            assertThat(outcome.millisAt(50)).isLessThan(50);
            assertThat(outcome.report().failedRenewals()).isEmpty();
            assertThat(headers(server, "/login", "Cookie")).containsOnlyNulls();
            assertThat(server.calls())
                    .filteredOn(call -> call.path().startsWith("/token-"))
                    .allSatisfy(call -> assertThat(call.headers())
                            .containsEntry("Cookie", call.path().replace("/token", "sid=session")))
                    .extracting(ScriptedServer.Call::path)
                    .contains("/token-1", "/token-2", "/token-3");
            assertThat(secrets.captured().nameByValue())
                    .containsEntry("token-1", "t")
                    .containsEntry("token-3", "t")
                    .containsEntry("session-3", "cookie sid");
        }
    }

    @Test
    void aFailedRenewalIsReportedAndTheOldTokenStays() throws Exception {
        try (ScriptedServer server =
                new ScriptedServer(call -> call.reply(call.number() == 0 ? "{\"t\": \"old\"}" : "{}"))) {
            LoadTotals outcome = TestOrders.to(server.endpoint())
                    .at(20, 500)
                    .setup(capturing("/login", "t", Capture.of("/t")))
                    .setupEvery(50)
                    .requests(get("/{{t}}"))
                    .run(DRIVER);
            Thread.sleep(150);
            int calls = server.calls().size();
            Thread.sleep(150);

            assertThat(outcome.report().failedRenewals())
                    .containsOnlyKeys(
                            "the setup request '/login' got a response with no JSON value at /t to capture as t");
            assertThat(headers(server, "/old", "Host")).hasSize(10);
            assertThat(server.calls()).as("renewals end with the session").hasSize(calls);
        }
    }

    @Test
    void aFailedRenewalIsTriedAgainLongBeforeTheNextIsDue() throws Exception {
        BlockingQueue<Long> logins = new LinkedBlockingQueue<>();
        try (ScriptedServer server = new ScriptedServer(call -> {
                    logins.add(System.nanoTime());
                    call.reply(call.number() == 1 ? "{}" : "{\"t\": \"token\"}");
                });
                LoadSession unused = DRIVER.prepare(TestOrders.to(server.endpoint())
                        .setup(capturing("/login", "t", Capture.of("/t")))
                        .setupEvery(2000)
                        .order())) {
            logins.take();
            long failed = logins.take();

            assertThat((logins.take() - failed) / 1e6).isBetween(250.0, 1500.0);
        }
    }

    @Test
    void aRenewalThatHangsAtTheEndIsReported() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            if (call.number() == 0 || !call.path().equals("/login")) {
                call.reply("");
            }
        })) {
            LoadTotals outcome = TestOrders.to(server.endpoint())
                    .at(10, 1600)
                    .setup(get("/login"))
                    .setupEvery(50)
                    .requests(get("/me"))
                    .run(DRIVER);

            assertThat(outcome.report().failedRenewals())
                    .isEqualTo(Map.of("the setup was still waiting for an answer when the window ended", 1L));
        }
    }

    @Test
    void aResponseThatIsNotHttpIsNotQuoted() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> call.write("SWORDFISH 200 OK\r\n\r\n"))) {
            LoadOrder order =
                    TestOrders.to(server.endpoint()).setup(get("/login")).order();

            assertThatIllegalStateException()
                    .isThrownBy(() -> DRIVER.prepare(order))
                    .withMessage("the setup request '/login' failed: the response is not valid HTTP");
        }
    }

    @Test
    void whatASetupGotBeforeItFailedIsKnown() throws IOException {
        SessionSecrets secrets = new SessionSecrets();
        try (ScriptedServer server =
                new ScriptedServer(call -> call.reply("{\"t\": \"token-1\"}", "Set-Cookie: sid=session-1"))) {
            LoadOrder order = TestOrders.to(server.endpoint())
                    .at(10, 100)
                    .setup(capturing("/login", "t", Capture.of("/t")), capturing("/me", "id", Capture.of("/id")))
                    .order();

            assertThatIllegalStateException().isThrownBy(() -> DRIVER.prepare(order, secrets));
        }
        assertThat(secrets.captured())
                .isEqualTo(new LoadOrder.Captured(Map.of("session-1", "cookie sid", "token-1", "t"), false));
    }

    @Test
    void aCookieOfAJourneysLastStepIsToldOf() throws IOException {
        SessionSecrets secrets = new SessionSecrets();
        try (ScriptedServer server = new ScriptedServer(call -> call.reply("", "Set-Cookie: sid=session-1"));
                LoadSession session = DRIVER.prepare(
                        TestOrders.to(server.endpoint())
                                .at(20, 100)
                                .journey("j", 0, get("/login"))
                                .order(),
                        secrets)) {
            session.start(new LoadOrder.Start(false, 0, System.nanoTime()));
            session.report();
        }
        assertThat(secrets.captured()).isEqualTo(new LoadOrder.Captured(Map.of(), true));
    }

    private static List<String> headers(ScriptedServer server, String path, String name) {
        return server.calls().stream()
                .filter(call -> call.path().startsWith(path))
                .map(call -> call.headers().get(name))
                .toList();
    }
}

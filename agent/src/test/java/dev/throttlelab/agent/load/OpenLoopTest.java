package dev.throttlelab.agent.load;

import static dev.throttlelab.agent.load.ScriptedServer.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.api.protocol.LoadOrder;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class OpenLoopTest {
    @AutoClose
    private static final Driver DRIVER = new Driver();

    @BeforeAll
    static void warmUp() {
        JitWarmup.run(DRIVER, 0);
    }

    @Test
    void aStallOfHalfTheWindowShowsInEveryRequestThatFellDueDuringIt() throws IOException {
        AtomicLong thaw = new AtomicLong(System.nanoTime());
        try (ScriptedServer server = new ScriptedServer(call -> {
            if (call.number() == 200) {
                thaw.set(System.nanoTime() + 5_000_000_000L);
            }
            TimeUnit.NANOSECONDS.sleep(thaw.get() - System.nanoTime());
            call.write(OK);
        })) {
            LoadTotals outcome = TestOrders.to(server.endpoint())
                    .at(100, 10_000)
                    .connections(16)
                    .run(DRIVER);

            assertThat(outcome.ok()).isEqualTo(1000);
            assertThat(server.calls()).hasSize(1000);
            assertThat(server.connections()).isEqualTo(16);
            assertThat(outcome.millisAt(75)).isBetween(2450.0, 3000.0);
            assertThat(outcome.millisAt(99)).isBetween(4850.0, 5400.0);
            assertThat(outcome.lagMillisAt(90))
                    .as("waiting for a connection is not lag")
                    .isLessThan(250);
            assertThat(outcome.report().seconds()).hasSize(10).allMatch(second -> second.scheduled() == 100);
        }
    }

    @Test
    void requestsThatHangTimeOutAndRankAsTheTimeout() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> call.write(call.number() % 50 == 49 ? "" : OK))) {
            LoadTotals outcome =
                    TestOrders.to(server.endpoint()).at(200, 1000).timeout(1000).run(DRIVER);

            assertThat(outcome.timedOut()).isEqualTo(4);
            assertThat(outcome.ok()).isEqualTo(196);
            assertThat(outcome.report().slowest())
                    .filteredOn(slow -> !slow.ok())
                    .hasSize(4)
                    .allMatch(slow -> slow.rankNanos() == 1_000_000_000);
        }
    }

    @Test
    void theTimeoutIsATotalDeadlineHoweverTheBodyTrickles() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            call.write("HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n");
            for (int i = 0; i < 1000; i++) {
                call.write("x");
                Thread.sleep(20);
            }
        })) {
            assertThat(TestOrders.to(server.endpoint()).timeout(500).run(DRIVER).timedOut())
                    .isEqualTo(5);
        }
    }

    @Test
    void againstASilentTargetWhatIsNeverSentIsDroppedAndConnectionsDoNotChurn() throws IOException {
        try (ScriptedServer server = ScriptedServer.answering("")) {
            LoadTotals outcome = TestOrders.to(server.endpoint())
                    .at(500, 1000)
                    .timeout(500)
                    .connections(4)
                    .run(DRIVER);

            assertThat(outcome.timedOut()).isBetween(4L, 16L);
            assertThat(outcome.dropped()).isEqualTo(500 - outcome.timedOut());
            assertThat(server.connections()).isBetween(4, 20);
        }
    }

    @Test
    void aRefusedConnectionFailsItsRequestAndIsNeverFast() throws IOException {
        try (DeadPort dead = new DeadPort()) {
            LoadTotals outcome = TestOrders.to(dead.endpoint()).timeout(9000).run(DRIVER);

            assertThat(outcome.failures()).containsExactly(entry("connect", 5L));
            assertThat(outcome.report().exhausted()).isEmpty();
            assertThat(outcome.report().slowest()).hasSize(5).allMatch(slow -> slow.rankNanos() == 9_000_000_000L);
        }
    }

    @Test
    void aStalledLoopShowsAsLagAndInTheLatency() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            if (call.number() == 10) {
                DRIVER.loops(1).get(0).runOnContext(turn -> {
                    long end = System.nanoTime() + 500_000_000;
                    while (System.nanoTime() < end) {
                        LockSupport.parkNanos(end - System.nanoTime());
                    }
                });
            }
            call.write(OK);
        })) {
            LoadTotals outcome = TestOrders.to(server.endpoint()).at(100, 1000).run(DRIVER);

            assertThat(outcome.lagMillisAt(99)).isGreaterThan(450);
            assertThat(outcome.millisAt(99)).isGreaterThan(450);
            assertThat(outcome.report().stalls()).anyMatch(stall -> stall.nanos() > 450_000_000);
            assertThat(Arrays.stream(outcome.report().lagMicros()).max().orElseThrow())
                    .isGreaterThan(450_000);
        }
    }

    @Test
    void aSuccessAfterTheWindowIsWaitedForButIsNotAchievedRate() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            Thread.sleep(200);
            call.write(OK);
        })) {
            LoadTotals outcome = TestOrders.to(server.endpoint()).run(DRIVER);

            assertThat(outcome.ok()).isEqualTo(5);
            assertThat(outcome.report().okInWindow()).isZero();
        }
    }

    @Test
    void anIdempotentRequestOnAReusedConnectionThatClosesIsSentOnceMoreKeepingItsDueTime() throws IOException {
        try (ScriptedServer server = closingOnSecondRequest("")) {
            LoadTotals outcome = oneByOne(server, "GET");

            assertThat(outcome.ok()).isEqualTo(2);
            assertThat(outcome.report().resent()).isEqualTo(1);
            assertThat(outcome.millisAt(100)).isGreaterThan(199);
        }
    }

    @ParameterizedTest
    @CsvSource({"POST, ''", "GET, HTTP/1."})
    void aRequestThatMayHaveTakenEffectIsNotSentAgain(String method, String begun) throws IOException {
        try (ScriptedServer server = closingOnSecondRequest(begun)) {
            LoadTotals outcome = oneByOne(server, method);

            assertThat(outcome.failures()).containsExactly(entry("closed", 1L));
            assertThat(server.calls()).hasSize(2);
        }
    }

    @Test
    void aRequestWhoseNewConnectionClosesIsNotSentAgain() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> call.socket().close())) {
            assertThat(oneByOne(server, "GET").failures()).containsExactly(entry("closed", 2L));
            assertThat(server.calls()).hasSize(2);
        }
    }

    @Test
    void replicasAndDriversShareTheLoadEvenly() throws IOException {
        try (ScriptedServer a = ScriptedServer.answering(OK);
                ScriptedServer b = ScriptedServer.answering(OK)) {
            for (int driver = 0; driver < 3; driver++) {
                assertThat(TestOrders.to(a.endpoint(), b.endpoint())
                                .at(600, 100)
                                .driver(driver, 3)
                                .run(DRIVER)
                                .ok())
                        .isEqualTo(20);
            }
            assertThat(a.calls()).hasSize(30);
            assertThat(b.calls()).hasSize(30);
        }
    }

    @Test
    void aHighRateTakesMoreLoopsWhoseReportsAddUp() throws IOException {
        try (ScriptedServer server = ScriptedServer.answering(OK);
                LoadSession drive = new LoadSession(
                        DRIVER,
                        TestOrders.to(server.endpoint())
                                .at(50_000, 20)
                                .connections(6)
                                .order(),
                        new SessionSecrets(),
                        8)) {
            drive.start(new LoadOrder.Start(false, 0, System.nanoTime()));
            LoadTotals outcome = new LoadTotals(drive.report());

            assertThat(outcome.report().eventLoops()).isEqualTo(3);
            assertThat(outcome.ok()).isEqualTo(1000);
            assertThat(outcome.latency().getTotalCount()).isEqualTo(1000);
            assertThat(server.connections()).isBetween(3, 6);
        }
    }

    @Test
    void theWindowUsesTheConnectionsOfTheWarmUpAndCountsNoneOfItsRequests() throws IOException {
        try (ScriptedServer server = ScriptedServer.answering(OK);
                LoadSession drive = DRIVER.prepare(
                        TestOrders.to(server.endpoint()).connections(1).order())) {
            drive.start(new LoadOrder.Start(true, 0, System.nanoTime()));
            assertThat(drive.report().connectionsOpened()).isEqualTo(1);
            drive.start(new LoadOrder.Start(false, 0, System.nanoTime()));

            assertThat(drive.report().connectionsOpened()).isZero();
            assertThat(new LoadTotals(drive.report()).ok()).isEqualTo(5);
        }
    }

    @Test
    void aStoppedLoadSendsNoMoreAndGivesNoPartialReport() throws Exception {
        try (ScriptedServer server = ScriptedServer.answering(OK)) {
            LoadSession drive = DRIVER.prepare(
                    TestOrders.to(server.endpoint()).at(100, 30_000).order());
            drive.start(new LoadOrder.Start(false, 0, System.nanoTime() + 1_000_000_000));
            assertThatThrownBy(() -> drive.start(new LoadOrder.Start(false, 0, 0)))
                    .hasMessageContaining("has not ended");
            drive.close();
            Thread.sleep(1200);

            assertThat(server.calls()).isEmpty();
            assertThatThrownBy(drive::report).hasMessageContaining("the load was stopped");
        }
    }

    private static ScriptedServer closingOnSecondRequest(String begun) throws IOException {
        return new ScriptedServer(call -> {
            if (call.turn() == 0) {
                call.write(OK);
            } else {
                call.write(begun);
                Thread.sleep(200);
                call.socket().close();
            }
        });
    }

    private static LoadTotals oneByOne(ScriptedServer server, String method) {
        return TestOrders.to(server.endpoint())
                .at(100, 20)
                .connections(1)
                .requests(TestOrders.request(method, "/", Map.of(), null))
                .run(DRIVER);
    }
}

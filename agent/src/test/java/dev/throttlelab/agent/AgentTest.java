package dev.throttlelab.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.agent.load.LoadTotals;
import dev.throttlelab.agent.load.ScriptedServer;
import dev.throttlelab.agent.load.TestOrders;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.ClockOffset;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.api.protocol.RelayedCall;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.ServeOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
@EnabledOnOs(value = OS.LINUX, disabledReason = "agents read /proc")
class AgentTest {
    /** The JVM keeps every jar of its class path open, so those are added to the limit. */
    private static final int MAX_FILES =
            160 + System.getProperty("java.class.path").split(":", -1).length;

    private static final List<String> FEW_FILES =
            List.of("sh", "-c", "ulimit -n " + MAX_FILES + " && exec \"$@\"", "sh");

    @AutoClose
    private static AgentProcess control;

    @BeforeAll
    static void start() throws IOException {
        control = new AgentProcess(FEW_FILES, Protocol.PARENT, "control", "PT10M");
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", "a-test-toke", "a-test-token2"})
    void aCallWithoutTheTokenDoesNothing(String token) throws IOException {
        try (ScriptedServer server = ScriptedServer.answering(ScriptedServer.OK)) {
            ReadinessCheck knock = new ReadinessCheck(server.endpoint(), "/", null);

            assertThat(control.post(Route.CHECK_READY.path(), Protocol.write(knock), token)
                            .statusCode())
                    .isEqualTo(401);
            assertThat(control.call(Route.CHECK_READY, knock).problem()).isNull();
            assertThat(server.calls()).hasSize(1);
        }
    }

    @Test
    void aCallThatFailsSaysWhyAndQuotesNoneOfItsOrder() {
        control.call(Route.RESET);

        assertThatThrownBy(() -> control.call(Route.LOAD_REPORT)).hasMessage("no load has been prepared");
        assertThat(control.post(Route.LOAD_PREPARE.path(), "{\"s3cret\": 1}", AgentProcess.TOKEN)
                        .body())
                .contains("not a LoadOrder")
                .doesNotContain("s3cret");
    }

    @Test
    void runningOutOfFileDescriptorsIsReportedAndTheNextLoadIsClean() throws IOException {
        try (ScriptedServer silent = ScriptedServer.answering("");
                ScriptedServer prompt = ScriptedServer.answering(ScriptedServer.OK)) {
            LoadReport starved = control.load(
                    TestOrders.to(silent.endpoint()).at(2000, 200).timeout(1500).order());
            control.call(Route.RESET);
            LoadReport next = control.load(TestOrders.to(prompt.endpoint()).order());

            assertThat(starved.exhausted()).containsExactly("file descriptors");
            assertThat(new LoadTotals(starved).ended()).isEqualTo(400);
            assertThat(next.exhausted()).isEmpty();
            assertThat(new LoadTotals(next).ok()).isEqualTo(5);
        }
    }

    /** Two connections carry at most 500 steps a second, and the values that 500 journeys hold would fill the heap. */
    @Test
    void journeysAtTenTimesOverloadFitASmallHeapAndAreAllCounted() throws IOException {
        List<String> smallHeap = List.of("env", "JAVA_TOOL_OPTIONS=-Xmx64m");
        String large = "{\"v\": \"" + "x".repeat(300_000) + "\"}";
        try (AgentProcess small = new AgentProcess(smallHeap, Protocol.PARENT, "control", "PT10M");
                ScriptedServer server = new ScriptedServer(call -> {
                    Thread.sleep(4);
                    call.reply(large);
                })) {
            LoadReport report = small.load(TestOrders.to(server.endpoint())
                    .at(5000, 1000)
                    .timeout(3000)
                    .connections(2)
                    .journey("j", 60_000, TestOrders.capturing("/", "v", Capture.of("/v")), TestOrders.get("/"))
                    .order());

            assertThat(new LoadTotals(report).arrivals()).isEqualTo(5000);
            assertThat(report.requests().get(0).dropped()).isGreaterThan(3000);
            assertThat(report.journeys().openAtEnd()).isBetween(50L, 75L);
            assertThat(report.exhausted()).containsExactly("memory for open journeys");
        }
    }

    @Test
    void moreTrialsThanItHasDescriptorsLeaveNoneOpen() throws IOException {
        try (ScriptedServer server = ScriptedServer.answering(ScriptedServer.OK)) {
            for (int trial = 0; trial < 200; trial++) {
                assertThat(control.call(Route.CHECK_READY, new ReadinessCheck(server.endpoint(), "/", null))
                                .problem())
                        .isNull();
                if (trial % 10 == 0) {
                    assertThat(control.load(TestOrders.to(server.endpoint())
                                            .at(20_000, 1)
                                            .order())
                                    .exhausted())
                            .isEmpty();
                }
            }
        }
    }

    @Test
    void theOffsetOfAnAgentOnTheSameClockIsZeroWithinItsUncertainty() {
        ClockOffset offset = control.call(Route.OFFSET, control.endpoint);
        JsonNode relayed = control.call(
                Route.RELAY,
                new RelayedCall(
                        control.endpoint, Route.CLOCK.path(), Protocol.JSON.valueToTree(Route.Nothing.NOTHING)));

        assertThat(Math.abs(offset.offsetNanos())).isLessThanOrEqualTo(offset.uncertaintyNanos());
        assertThat(relayed.asLong()).isCloseTo(System.nanoTime(), within(10_000_000_000L));
    }

    @Test
    void whenItsControllerFallsSilentAnAgentEndsAndSoDoesItsTarget() throws Exception {
        String serve = Protocol.write(
                new ServeOrder(1_000_000, 1, ServeOrder.Threading.POOL, ServeOrder.AccessLog.NONE, null));
        ScheduledExecutorService heart = Executors.newSingleThreadScheduledExecutor();
        try (AgentProcess leased = new AgentProcess(List.of(), Protocol.PARENT, "control", "PT4S")) {
            var beats = heart.scheduleWithFixedDelay(() -> leased.call(Route.CLOCK), 0, 200, TimeUnit.MILLISECONDS);
            try (AgentProcess target = new AgentProcess(List.of(), leased.endpoint.authority(), "serve", serve)) {
                assertThat(target.post("/any", "", null).body()).isEqualTo("ok\n");
                assertThat(target.post(Route.SWITCHES.path(), "", null).statusCode())
                        .isEqualTo(401);
                assertThat(target.call(Route.SWITCHES).voluntary()).isPositive();
                assertThat(leased.process.waitFor(4, TimeUnit.SECONDS))
                        .as("ended while calls came")
                        .isFalse();

                beats.cancel(false);

                assertThat(leased.process.waitFor(30, TimeUnit.SECONDS)).isTrue();
                assertThat(target.process.waitFor(30, TimeUnit.SECONDS)).isTrue();
            }
        } finally {
            heart.shutdownNow();
        }
    }

    @Test
    void aTargetEndsWithItsParentAndTakesItsNeighborAlong() throws Exception {
        String serve = Protocol.write(new ServeOrder(
                0, 1, ServeOrder.Threading.POOL, ServeOrder.AccessLog.NONE, new ServeOrder.Neighbor(1, 19)));
        try (AgentProcess target = new AgentProcess(List.of(), Protocol.PARENT, "serve", serve)) {
            ProcessHandle neighbor = target.process.children().findFirst().orElseThrow();
            assertThat(Files.readString(Path.of("/proc/" + neighbor.pid() + "/stat"))
                            .split(" ", -1)[18])
                    .as("nice")
                    .isEqualTo("19");

            target.process.getOutputStream().close();

            assertThat(target.process.waitFor(30, TimeUnit.SECONDS)).isTrue();
            // An orphan that has ended has no command, whether or not anyone reaps it.
            for (int i = 0; i < 600 && neighbor.info().command().isPresent(); i++) {
                Thread.sleep(50);
            }
            assertThat(neighbor.info().command()).isEmpty();
        }
    }
}

package dev.throttlelab.run.k6;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Stall;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.K6Code;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.timeline.TracedRequest;
import dev.throttlelab.timeline.WindowRequests;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Made-up samples, in k6's order, against a window from 1,000 to 3,000 ms with a timeout of 500 ms. */
class K6WindowTest {
    private static final long MS = 1_000_000;
    private static final String BASE = "http://10.0.0.2:8080";

    private final K6Record record = new K6Record(Endpoint.plain("10.0.0.2", 8080));

    @BeforeEach
    void firstTick() {
        sample("dropped_iterations", 0, 1, "scenario", K6Wrapper.TICKS);
    }

    @Test
    void aRequestBeginsWhenItWasFirstBlockedAndBelongsToThatWindow() {
        request("warm-up", 1010, 0, 20);
        request("login", 1500, 0, 20, "scenario", "");
        request("item", 1100, 30, 20);
        request("item", 3100, 0, 200);
        request("item", 3500, 0, 50);

        assertThat(window().requests().trace())
                .containsExactly(
                        new TracedRequest(50 * MS, 100 * MS, 0, 0, true, 0),
                        new TracedRequest(1900 * MS, 2100 * MS, 0, 0, true, 0),
                        new TracedRequest(2450 * MS, 2500 * MS, 0, 0, true, 0));
        assertThat(result().total().scheduled()).isEqualTo(2);
        assertThat(window().lastEndNanos()).isEqualTo(2100 * MS);
        assertThat(result().okInWindow()).isOne();
        assertThat(result().seconds()).extracting(DriverResult.Second::ok).containsExactly(1L, 1L);
    }

    @Test
    void withoutAWarmupNoRequestIsLostToALateOpening() {
        request("first", 1010, 0, 20);

        K6Window.Bounds bounds = new K6Window.Bounds(1000 * MS, 2000 * MS, 500 * MS, false);

        assertThat(new K6Window(record, bounds, Secrets.NONE, 0, null)
                        .requests()
                        .trace())
                .containsExactly(new TracedRequest(0, 20 * MS, 0, 0, true, 0));
    }

    @Test
    void failuresHaveTheirKindsAndSlowRequestsTimeOut() {
        request("a", 2000, 0, 1, "status", "503", "expected_response", "false");
        request("a", 2000, 0, 1, "status", "404");
        request("a", 2000, 0, 0, "status", "0", "error_code", "1212");
        request("a", 2000, 0, 50, "status", "0", "error_code", "1050");
        request("a", 2000, 0, 501);
        sample("grpc_req_duration", 2000, 1, "name", "a", "status", "0");
        sample("grpc_req_duration", 2000, 1, "name", "a", "status", "12");

        assertThat(result().total()).isEqualTo(new RequestCounts(7, 2, 3, 2, 0));
        assertThat(result().requests().get(0).failures())
                .isEqualTo(Map.of("status 503", 1L, "connect", 1L, "status UNIMPLEMENTED", 1L));
    }

    @Test
    void aConnectionThatTimedOutLongAfterTheWindowStillCounts() {
        sample("throttlelab_begun", 2000, 1);
        request("a", 32_000, 0, 0, "status", "0", "error_code", "1211");
        sample("iterations", 32_000, 1);

        assertThat(result().total()).isEqualTo(new RequestCounts(1, 0, 0, 1, 0));
    }

    @Test
    void aDroppedIterationCountsAsAllTheRequestsThatItWouldHaveSent() {
        request("search", 1100, 0, 1);
        for (int i = 0; i < 3; i++) {
            request("item", 1200, 0, 1);
        }
        sample("iterations", 1200, 1);
        sample("dropped_iterations", 900, 1);
        sample("dropped_iterations", 1300, 1);
        sample("dropped_iterations", 1400, 1);

        assertThat(counts())
                .isEqualTo(
                        Map.of("search", new RequestCounts(3, 1, 0, 0, 2), "item", new RequestCounts(9, 3, 0, 0, 6)));
        assertThat(window().warnings()).containsExactly(K6Code.K6_DROPPED.with(2L));
    }

    @Test
    void anIterationThatThrewOrWasCutOffIsNotLost() {
        sample("throttlelab_begun", 1100, 1);
        request("a", 1200, 0, 1);
        sample("throttlelab_threw", 1200, 1);
        sample("iterations", 1200, 1);
        sample("throttlelab_begun", 2900, 1);

        assertThat(counts()).containsEntry("unfinished iteration", new RequestCounts(2, 0, 1, 1, 0));
    }

    @Test
    void namesAreFewAndHoldNoSecret() {
        for (int i = 0; i < 100; i++) {
            request("http://ann:pw@10.0.0.2:8080/items/" + i + "?key=k" + i, 2000, 0, 1);
            request("${}/orders/${}?key=k", 2000, 0, 1, "method", "POST");
            request(BASE + "/reset/once" + (char) ('a' + i % 26) + (char) ('a' + i / 26), 2000, 0, 1);
            request("as hunter2", 2000, 0, 1);
            request("tag " + i, 2000, 0, 1);
        }

        assertThat(counts().keySet())
                .filteredOn(name -> !name.startsWith("tag "))
                .containsExactlyInAnyOrder("/items/{n}", "POST /orders/{id}", "/reset/{name}", "as ${WORD}", "other");
        assertThat(counts()).hasSize(3 + 50 + 1);
    }

    @Test
    void requestsToOtherHostsAreLeftOutAndAloneAreAFault() {
        request("https://login.example/token", 2000, 0, 1);
        request("tagged", 2000, 0, 1, "ip", "10.0.0.9");
        assertThatThrownBy(this::window).hasMessageContaining("only to other addresses");

        request("tagged", 2000, 0, 1, "ip", "10.0.0.2");
        assertThat(result().total().scheduled()).isOne();
        assertThat(Diagnostic.messages(window().warnings()))
                .singleElement()
                .asString()
                .contains("2 requests");
    }

    @Test
    void ticksShowWhenTheScenariosBeganAndWhenK6StoodStill() {
        K6Ticks ticks = new K6Ticks(new long[] {107 * MS, 120 * MS, 175 * MS, 175 * MS, 181 * MS});

        assertThat(ticks.originNanos()).isEqualTo(100 * MS);
        assertThat(ticks.stalls(110 * MS)).containsExactly(new Stall(30 * MS, 65 * MS, 65 * MS));
    }

    @Test
    void aWindowTooLongToTraceKeepsItsSlowest() {
        int count = LoadReport.MAX_TRACED + 1000;
        for (int i = 0; i < count; i++) {
            long due = 1000 * MS + 1000L * i;
            long latency = i == count - 1 ? 400 * MS : MS;
            record.requests.add(new K6Request("s", K6Names.Label.named("a"), due, due + latency, K6Request.OK));
        }

        WindowRequests requests = window().requests();

        assertThat(requests.count()).isEqualTo(count);
        assertThat(requests.trace().size()).isEqualTo(LoadReport.MAX_TRACED);
        assertThat(requests.slowest().get(0).request().latencyNanos()).isEqualTo(400 * MS);
    }

    private K6Window window() {
        Secrets variables = Secrets.NONE.with("hunter2", "${WORD}");
        return new K6Window(record, new K6Window.Bounds(1000 * MS, 2000 * MS, 500 * MS, true), variables, 0, null);
    }

    private DriverResult result() {
        return window().result(Slices.SECONDS);
    }

    private Map<String, RequestCounts> counts() {
        return result().requests().stream()
                .collect(Collectors.toMap(DriverResult.Request::name, DriverResult.Request::counts));
    }

    private void request(String name, long endMs, int blockedMs, int durationMs, String... tags) {
        String[] all = ArrayUtils.addAll(new String[] {"name", name}, tags);
        sample("http_req_duration", endMs, durationMs, all);
        sample("http_req_blocked", endMs, blockedMs, all);
    }

    private void sample(String metric, long atMs, int value, String... tags) {
        Map<String, String> row = new HashMap<>(Map.of(
                "scenario", "s", "metadata", "vu=1", "method", "GET", "status", "200", "expected_response", "true"));
        row.putAll(Map.of("metric_name", metric, "timestamp", "" + atMs * MS, "metric_value", value + ".000000"));
        for (int i = 0; i < tags.length; i += 2) {
            row.put(tags[i], tags[i + 1]);
        }
        record.add(new K6Sample(row));
    }
}

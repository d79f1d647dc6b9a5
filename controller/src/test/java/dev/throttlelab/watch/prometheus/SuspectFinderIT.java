package dev.throttlelab.watch.prometheus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.sun.net.httpserver.HttpServer;
import dev.throttlelab.analysis.Suspects;
import dev.throttlelab.analysis.Suspects.Suspect;
import dev.throttlelab.report.Format;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Prometheus;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real Prometheus holds 30 hours of counters whose truth is known. Nothing was scraped in hours 20 and 21. */
@SuppressWarnings("TimeInStaticInitializer") // The command reads back from now.
class SuspectFinderIT {
    private static final Instant START =
            Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(34));
    private static final Instant END = START.plus(Duration.ofHours(30));
    private static final int NEVER = -1;

    @TempDir
    private static Path folder;

    private static Prometheus prometheus;

    /** 600 periods a minute, of which a function of the hour says how many were throttled. */
    private record Series(String labels, int fromHour, int toHour, int resetMinute, IntUnaryOperator throttled) {}

    @BeforeAll
    static void start() throws IOException {
        Needs.programs("prometheus", "promtool");
        String api = "namespace='shop',pod='api-1',container='api',id='/a'";
        IntUnaryOperator peaks = hour -> hour == 13 ? 300 : hour == 6 ? 150 : hour == 25 ? 60 : 0;
        String cart = "namespace='shop',pod='cart-1',container='cart',id=";
        List<Series> all = List.of(
                new Series(api + ",instance='node:10250'", 0, 30, 13 * 60 + 30, peaks),
                new Series(api + ",instance='node',job='twice'", 0, 30, 13 * 60 + 30, peaks),
                new Series("namespace='shop',pod='api-1',id='/pod'", 0, 30, NEVER, peaks),
                new Series(cart + "'/before'", 0, 10, NEVER, hour -> 30),
                new Series(cart + "'/after'", 10, 30, NEVER, hour -> 30),
                new Series("namespace='shop',pod='calm-1',container='calm',id='/c'", 0, 30, NEVER, hour -> 0),
                new Series("namespace='jobs',pod='old-1',container='job',id='/o'", 0, 5, NEVER, hour -> 12),
                new Series("name='my db',id='/docker/1',instance='host:8080'", 0, 30, NEVER, hour -> 6));
        StringBuilder text = new StringBuilder();
        all.forEach(series -> write(text, "container_cpu_cfs_periods_total", series, hour -> 600));
        all.forEach(series -> write(text, "container_cpu_cfs_throttled_periods_total", series, series.throttled()));
        Files.writeString(folder.resolve("history"), text + "# EOF\n");
        Shell.sh("cd \"$1\"; promtool tsdb create-blocks-from --max-block-duration=54h openmetrics history", folder);
        prometheus = new Prometheus(folder, "");
    }

    private static void write(StringBuilder text, String name, Series series, IntUnaryOperator rise) {
        long count = 0;
        for (int minute = series.fromHour() * 60; minute < series.toHour() * 60; minute++) {
            count = (minute == series.resetMinute() ? 0 : count) + rise.applyAsInt(minute / 60);
            if (minute / 120 != 10) {
                text.append("%s{%s} %d %d\n"
                        .formatted(
                                name,
                                series.labels().replace('\'', '"'),
                                count,
                                START.getEpochSecond() + minute * 60L + 30));
            }
        }
    }

    @AfterAll
    static void stop() {
        if (prometheus != null) {
            prometheus.close();
        }
    }

    private static Suspects find(String namespace, Instant from, Instant to) {
        return SuspectFinder.find(new PrometheusApi(prometheus.url() + "/", null), namespace, from, to);
    }

    @Test
    void theBusiestHoursAreRightThroughAResetAGapAndASecondScrape() {
        Suspects found = find(null, START, END);

        assertThat(found.suspects())
                .extracting(Suspect::name)
                .containsExactly("api-1/api", "cart-1/cart", "old-1/job", "my db");
        assertThat(List.of(found.containers(), found.hours(), found.hoursWithoutData()))
                .containsExactly(5, 30, 2);
        Suspect api = found.suspects().get(0);
        assertThat(api.throttledPeriods()).isCloseTo(510 * 60, withinPercentage(1));
        assertThat(api.busiestHours())
                .extracting(hour ->
                        Duration.between(START, Instant.parse(hour.start())).toHours())
                .containsExactly(13L, 6L, 25L);
        assertThat(api.busiestHours().get(0).throttledShare()).isCloseTo(0.5, within(0.01));
        Suspect restarted = found.suspects().get(1);
        assertThat(restarted.hours()).isEqualTo(28);
        assertThat(restarted.throttledPeriods()).isCloseTo(28 * 60 * 30, withinPercentage(1));
    }

    @Test
    void theCommandsNameWhatStillRuns() {
        Suspects found = find(null, START, END);

        assertThat(found.commands())
                .containsExactly(
                        "throttlelab watch --namespace shop --pod api-1/api --pod cart-1/cart",
                        "throttlelab watch --namespace jobs",
                        "throttlelab watch --container 'my db'   # on host:8080");
        assertThat(Format.TEXT.render(found))
                .contains("Throttled: 4 of 5 containers", "old-1/job (gone)", "2 of 30 hours");
    }

    @Test
    void brokenHoursAtBothEndsCountOnlyTheirPart() {
        Instant from = START.plus(Duration.ofMinutes(13 * 60 + 40));

        Suspects found = find("shop", from, from.plus(Duration.ofMinutes(11 * 60 + 50)));

        assertThat(found.containers()).isEqualTo(3);
        assertThat(found.suspects().get(0).throttledPeriods()).isCloseTo(20 * 300 + 30 * 60, withinPercentage(2));
    }

    @Test
    void noCountersAreNotTakenForNoThrottling() {
        assertThatThrownBy(() -> find("no\"ne", START, END))
                .hasMessageContaining("has no container_cpu_cfs_periods_total");
        assertThatThrownBy(() ->
                        SuspectFinder.find(new PrometheusApi(prometheus.url() + "/graph", null), null, START, END))
                .hasMessageContaining("not as Prometheus does");
        assertThatThrownBy(() -> new PrometheusApi("http://me:hunter2@localhost", null))
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void theCommandSendsItsTokenAndNeverPrintsIt() throws IOException {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/", call -> {
            boolean known = "Bearer s3cret".equals(call.getRequestHeaders().getFirst("Authorization"));
            call.sendResponseHeaders(known ? 200 : 401, 0);
            if (known) {
                try (var reply = URI.create(prometheus.url() + call.getRequestURI())
                        .toURL()
                        .openStream()) {
                    reply.transferTo(call.getResponseBody());
                }
            }
            call.close();
        });
        proxy.start();
        try {
            String url = "http://127.0.0.1:" + proxy.getAddress().getPort();
            Files.writeString(folder.resolve("token"), "\ufeffs3cret\r\n");

            assertThat(Program.run(folder, "watch", "--prometheus", url)
                            .expecting(3)
                            .err())
                    .contains("--token-file");
            Program.Result result = Program.run(
                            folder,
                            "watch",
                            "--prometheus",
                            url,
                            "--since",
                            "2d",
                            "--token-file",
                            "token",
                            "--format",
                            "json")
                    .expecting(0);
            assertThat(result.json().at("/suspects/0/name").asText()).isEqualTo("api-1/api");
            assertThat(result.out() + result.err()).doesNotContain("s3cret");
        } finally {
            proxy.stop(0);
        }
    }
}

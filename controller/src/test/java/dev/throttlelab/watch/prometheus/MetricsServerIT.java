package dev.throttlelab.watch.prometheus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Prometheus;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsServerIT {
    private static final Path SHIPPED = Path.of("../docker/monitoring");

    @TempDir
    Path folder;

    @Test
    void theShippedAlertFiresOnlyOnLastingHarm() {
        Needs.programs("promtool");

        assertThat(Shell.sh("promtool test rules \"$1\"", SHIPPED.resolve("alerts-test.yaml")))
                .contains("SUCCESS");
    }

    @Test
    void aPortThatIsTakenOrIsNoneIsRefused() {
        Duration delay = Duration.ofMillis(10);
        try (MetricsServer first = new MetricsServer(":0", delay)) {
            String port = StringUtils.substringBetween(first.url(), "127.0.0.1:", "/");

            assertThatThrownBy(() -> new MetricsServer(port, delay)).hasMessageContaining("cannot listen on " + port);
        }
        assertThatThrownBy(() -> new MetricsServer("localhost", delay)).hasMessageContaining("HOST:PORT");
    }

    @Test
    void prometheusSeesWhoIsHarmedAndEveryPanelHasData() throws IOException {
        Needs.docker();
        Needs.programs("prometheus", "promtool", "node");
        String busy = "busy-" + UUID.randomUUID();
        String idle = "idle-" + UUID.randomUUID();
        String run = "docker run -d --name $1 --network none --cpus $2 $3 -e \"$4\"";
        String image = PackagedImage.of("node", 8080);
        try {
            Shell.sh(run, idle, 1, image, "setInterval(() => {}, 1e6)");
            Shell.sh(run, busy, 0.1, image, "for (;;);");
            try (Program watch = new Program(
                    folder, Map.of(), "watch", "--container", busy, idle, "--listen", "0", "--out", "run")) {
                watch.awaitSaying("Watching");
                String address = StringUtils.substringBetween(watch.said(), "Serving http://", "/metrics");
                assertThat(address).startsWith("127.0.0.1:");
                try (Prometheus prometheus = new Prometheus(
                        folder,
                        "scrape_configs: [{job_name: watch, scrape_interval: 1s, static_configs: [{targets: ['%s']}]}]"
                                .formatted(address))) {
                    checkMetrics(prometheus, busy, idle);
                    checkPanels(prometheus);
                }
                Shell.sh("curl -sf http://$1/metrics | promtool check metrics", address);
                assertThat(folder.resolve("run/samples")).doesNotExist();

                watch.process().destroy();
                assertThat(watch.finish().expecting(130).out()).contains(busy);
            }
        } finally {
            Shell.succeeds("docker rm -f " + busy + " " + idle);
        }
    }

    private static void checkMetrics(Prometheus prometheus, String busy, String idle) {
        String of = "{name='" + busy + "'}";
        Shell.await(
                "freezes are scraped",
                () -> !prometheus
                        .query("delta(throttlelab_frozen_seconds_total" + of + "[1m]) > 3")
                        .isEmpty());

        assertThat(prometheus.query("throttlelab_verdict{verdict='harmful'}").findValuesAsText("name"))
                .containsExactly(busy);
        assertThat(prometheus.query("throttlelab_limit_cpus == 1").findValuesAsText("name"))
                .containsExactly(idle);
        // Under a tenth of a CPU, each period of 100 ms has one freeze of about 90 ms.
        assertThat(value(
                        prometheus, "throttlelab_frozen_seconds_total" + of + " / throttlelab_throttled_periods_total"))
                .isBetween(0.05, 0.12);
        assertThat(value(prometheus, "throttlelab_long_freezes_total" + of + " / throttlelab_throttled_periods_total"))
                .isBetween(0.5, 1.4);
        assertThat(value(prometheus, "throttlelab_stalled_share" + of)).isBetween(0.6, 1.0);
    }

    private static void checkPanels(Prometheus prometheus) throws IOException {
        JsonNode dashboard =
                Json.MAPPER.readTree(SHIPPED.resolve("dashboard.json").toFile());
        assertThat(dashboard.findValuesAsText("expr"))
                .isNotEmpty()
                .allSatisfy(query -> assertThat(prometheus.query(
                                query.replace("$namespace", ".*").replace("$__rate_interval", "1m")))
                        .as(query)
                        .isNotEmpty());
    }

    private static double value(Prometheus prometheus, String query) {
        return prometheus.query(query).at("/0/value/1").asDouble(Double.NaN);
    }
}

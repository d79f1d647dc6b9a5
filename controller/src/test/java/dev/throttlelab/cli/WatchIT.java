package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Shell;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Watches a container that is always busy under 0.3 CPUs, and so stands still for most of the time. */
class WatchIT {
    @TempDir
    Path folder;

    private String container = "";

    @BeforeEach
    void startABusyContainer() {
        Needs.docker();
        String image = Program.run(folder, "image").expecting(0).out().strip();
        container = Shell.sh(
                "docker run -d -i --network none --cpus 0.3 \"$1\" -XX:TieredStopAtLevel=1 -cp /agent.jar dev.throttlelab.agent.serve.Neighbor 1",
                image);
    }

    @AfterEach
    void removeIt() {
        Shell.succeeds("docker rm -f " + container);
    }

    @Test
    void aContainerThatRestartsEndsTheWatchWithAReport() {
        try (Program watch =
                new Program(folder, Map.of(), "watch", "--container", container, "--out", "run", "--format", "json")) {
            awaitSamples();
            Shell.sh("docker restart -t 0 $1", container);

            assertThrottled(watch.finish().expecting(0).json(), "watch_restarted");
        }
    }

    @Test
    void aSignalKeepsWhatAWatchOfACgroupHas() {
        String cgroup = cgroup();
        try (Program watch =
                new Program(folder, Map.of(), "watch", "--cgroup", cgroup, "--out", "run", "--format", "json")) {
            awaitSamples();
            watch.process().destroy();

            assertThrottled(watch.finish().expecting(130).json(), "watch_interrupted");
        }
    }

    @Test
    void aWatchOfAParentNamesItsThrottledChild() {
        Path child = Path.of(cgroup());
        String name = String.valueOf(child.getFileName());

        JsonNode summary = Program.run(
                        folder,
                        "watch",
                        "--cgroup",
                        String.valueOf(child.getParent()),
                        "--for",
                        "2s",
                        "--format",
                        "json")
                .expecting(0)
                .json();

        assertThat(summary.at("/cells/0/watch/throttled_children").findValuesAsText("path"))
                .contains(name);
        assertThat(summary.at("/cells/0/watch/recommended_cpus").isNull()).isTrue();
        assertThat(summary.findValuesAsText("code"))
                .contains("watch_children_throttled")
                .doesNotContain("watch_no_limit", "watch_not_throttled");
    }

    private String cgroup() {
        return Shell.sh(
                "grep -E '^0::/.|[:,]cpu[:,]' /proc/$(docker inspect -f '{{.State.Pid}}' $1)/cgroup | sort -r | head -n 1 | cut -d: -f3",
                container);
    }

    private void awaitSamples() {
        Shell.await(
                "it has samples",
                () -> folder.resolve("run/samples.csv").toFile().length() > 1000);
    }

    private static void assertThrottled(JsonNode summary, String ending) {
        JsonNode cell = summary.at("/cells/0");
        assertThat(summary.findValuesAsText("code")).contains("watch_throttling_matters", ending);
        assertThat(cell.at("/cpu/quota_us").asLong()).isEqualTo(30_000);
        assertThat(cell.at("/cpu/frozen_ms").asDouble()
                        / 1000
                        / cell.at("/watch/seconds").asDouble())
                .isBetween(0.2, 0.9);
    }
}

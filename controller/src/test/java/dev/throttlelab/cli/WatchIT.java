package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Shell;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Watches a container that is always busy under 0.3 CPUs, and so stands still for most of the time. */
class WatchIT {
    @TempDir
    Path folder;

    private final List<String> started = new ArrayList<>();
    private String image = "";
    private String container = "";

    @BeforeEach
    void startABusyContainer() {
        Needs.docker();
        image = Program.run(folder, "image").expecting(0).out().strip();
        container = startBusy();
    }

    private String startBusy() {
        String id = Shell.sh(
                "docker run -d -i --network none --cpus 0.3 \"$1\" -XX:TieredStopAtLevel=1 -cp /agent.jar dev.throttlelab.agent.serve.Neighbor 1",
                image);
        started.add(id);
        return id;
    }

    @AfterEach
    void removeIt() {
        Shell.succeeds("docker rm -f " + String.join(" ", started));
    }

    @Test
    @Tag("long")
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
    void aWatchOfAParentRanksItsThrottledChildAndNamesIt() {
        Path child = Path.of(cgroup());
        String parent = String.valueOf(child.getParent());

        JsonNode summary = Program.run(folder, "watch", "--cgroup", parent, "--for", "3s", "--format", "json")
                .expecting(0)
                .json();

        assertThat(cellOf(summary, child.toString()).at("/watch/verdict").asText())
                .isEqualTo("harmful");
        JsonNode above = cellOf(summary, parent).get("watch");
        assertThat(above.get("throttled_children").findValuesAsText("path"))
                .contains(String.valueOf(child.getFileName()));
        assertThat(above.get("recommended_cpus").isNull()).isTrue();
    }

    @Test
    @Tag("long")
    void aWatchOfTheEngineGoesOnWhileContainersComeGoRestartAndAreResized() {
        String resized = startBusy();
        String removed = startBusy();
        String removedName = nameOf(removed);
        try (Program watch = new Program(folder, Map.of(), "watch", "--all", "--for", "12s", "--format", "json")) {
            watch.awaitSaying("Watching");
            Shell.sh("docker update --cpus 0.1 $1", resized);
            String late = startBusy();
            Shell.sh("docker restart -t 0 $1 && docker rm -f $2", container, removed);

            JsonNode summary = watch.finish().expecting(0).json();

            JsonNode restarted = cellOf(summary, nameOf(container)).get("watch");
            assertThat(restarted.at("/target/restarts").asInt()).isEqualTo(1);
            assertThat(restarted.get("verdict").asText()).isEqualTo("harmful");
            assertThat(cellOf(summary, nameOf(resized)).at("/cpu/quota_us").asLong())
                    .isEqualTo(10_000);
            assertThat(cellOf(summary, nameOf(resized)).at("/watch/mean_cpus").asDouble())
                    .isBetween(0.05, 0.12);
            assertThat(cellOf(summary, nameOf(late)).at("/cpu/nr_throttled").asLong())
                    .isPositive();
            assertThat(cellOf(summary, removedName).at("/watch/target/gone").asBoolean())
                    .isTrue();
        }
    }

    private static String nameOf(String container) {
        return Shell.sh("docker inspect -f '{{.Name}}' $1", container).substring(1);
    }

    private static JsonNode cellOf(JsonNode summary, String name) {
        return summary.get("cells")
                .valueStream()
                .filter(cell -> cell.at("/watch/target/name").asText().equals(name))
                .findAny()
                .orElseThrow(() -> new AssertionError("no cell is of " + name));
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

package dev.throttlelab.runtime.url;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.RunningService;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Services that run already: their counters are read, and they are left as they were. */
class UrlRuntimeIT {
    private static final String LOAD =
            "load: {rate: 3, arrivals: constant, duration: 2s, warmup: 0s}\nrepetitions: 1\n";

    /** A server that spends 60 ms of CPU on each request. */
    private static final String BURN = "const used = () => process.cpuUsage().user + process.cpuUsage().system;"
            + "require('http').createServer((_, response) => { for (const end = used() + 60000; used() < end; ); response.end(); })"
            + ".listen(process.env.PORT ?? 8080, process.env.HOST, () => console.log('listening'))";

    @TempDir
    Path folder;

    @Test
    @Tag("long")
    void aContainerIsWatchedByItsNameAndLeftRunning() throws IOException {
        Needs.docker();
        Needs.programs("node");
        String name = "throttlelab-test-" + UUID.randomUUID();
        Shell.sh(
                "docker run -d --name \"$1\" --cpus 0.3 -p 127.0.0.1::8080 \"$2\" -e \"$3\"",
                name,
                PackagedImage.of("node", 8080),
                BURN);
        try {
            Shell.await("it listens", () -> Shell.sh("docker logs \"$1\"", name).contains("listening"));
            String target =
                    "{url: 'http://%s/', container: %s}".formatted(Shell.sh("docker port \"$1\" 8080", name), name);

            JsonNode cell = run(target, "").expecting(0).json().at("/cells/0");

            assertThrottledAtThreeTenths(cell);
            assertThat(cell.at("/driver/precise").toString()).isEqualTo("false");
            assertThat(cell.at("/threads/0/name").asText()).isEqualTo("node");
            assertThat(Shell.sh("docker inspect -f '{{.State.Running}}' \"$1\"", name))
                    .isEqualTo("true");

            Shell.sh("docker kill \"$1\"", name);
            assertThat(run(target, "").expecting(2).err())
                    .contains("target.container: no container named " + name + " is running");
        } finally {
            Shell.sh("docker rm -f \"$1\"", name);
        }
    }

    @Test
    @Tag("long")
    void aCgroupIsWatchedByItsFolderAndAParentsQuotaIsNotTakenForNone() throws IOException {
        Needs.cgroups();
        Needs.programs("node");
        try (RunningService service = new RunningService(
                "target: {command: [node, -e, \"" + BURN + "\"], env: {HOST: 127.0.0.1}}\nlimits: {cpus: 0.3}")) {
            String target = "{url: '" + service.url() + "', cgroup: '%s'}";

            assertThrottledAtThreeTenths(run(target.formatted(service.limited()), "")
                    .expecting(0)
                    .json()
                    .at("/cells/0"));

            JsonNode inner = run(target.formatted(service.inner()), "goals: [throttled < 1%]")
                    .expecting(1)
                    .json()
                    .at("/cells/0");
            assertThat(inner.at("/cpu/quota_us").isNull()).isTrue();
            assertThat(inner.at("/cpu/frozen_ms").asDouble()).isBetween(1.0, 2000.0);
            assertThat(inner.get("warnings").toString())
                    .contains("the quota of a parent cgroup (0.3 CPUs) froze the target");
        }
    }

    @Test
    void theDriverIsPreciseOnACpuThatTheServiceLeavesOrTheUserPinsItTo() throws IOException {
        Needs.cgroups();
        Needs.programs("node", "taskset");
        NavigableSet<Integer> cpus = Host.describe().cpus().cpus();
        // A hypervisor may stall a busy machine for 100 ms. Slow answers keep that from making the trial invalid.
        String slow = BURN.replace("response.end()", "setTimeout(() => response.end(), 1000)");
        try (RunningService service = new RunningService("target: {command: [node, -e, \"" + slow
                + "\"], env: {HOST: 127.0.0.1}}\nlimits: {cpuset: " + cpus.first() + "}")) {
            JsonNode seen = run("{url: '%s', cgroup: '%s'}".formatted(service.url(), service.limited()), "")
                    .json();
            Files.writeString(folder.resolve("plan.yaml"), "target: {url: '" + service.url() + "'}\n" + LOAD);
            String pinned = Shell.sh(
                    "cd \"$1\" && THROTTLELAB_OPTS=\"-Djava.io.tmpdir=$1\" taskset -c \"$2\" \"$3/bin/throttlelab\" run plan.yaml",
                    folder.toString(),
                    cpus.last().toString(),
                    Program.HOME.toString());

            // On a machine with one core, or under a quota, no CPU can be kept awake.
            assertThat(seen.at("/cells/0/driver/precise").asBoolean())
                    .as("%s", seen)
                    .isEqualTo(Host.describe().cores().size() > 1 && !Host.hasQuota());
            assertThat(pinned.contains("The driver used precise timing, apart from the target, and sent 99%"))
                    .as(pinned)
                    .isEqualTo(cpus.size() > 1 && !Host.hasQuota());
        }
    }

    @Test
    void aCgroupThatIsNotThereIsRefused() throws IOException {
        assertThat(run("{url: 'http://localhost:1/', cgroup: /no/such/group}", "")
                        .expecting(2)
                        .err())
                .contains("target.cgroup: there is no cgroup /no/such/group");
    }

    private Program.Result run(String target, String more) throws IOException {
        Files.writeString(folder.resolve("plan.yaml"), "target: " + target + "\n" + LOAD + more);
        return Program.run(folder, "run", "plan.yaml", "--format", "json");
    }

    private static void assertThrottledAtThreeTenths(JsonNode cell) {
        assertThat(cell.at("/requests/ok").asInt()).isEqualTo(6);
        assertThat(cell.at("/cpu/quota_us").asInt()).isEqualTo(30_000);
        assertThat(cell.at("/cpu/nr_throttled").asInt()).isBetween(1, 21);
        assertThat(cell.at("/cpu/frozen_ms").asDouble()).isBetween(1.0, 2000.0);
        assertThat(cell.at("/cpu/per_request_ms").asDouble())
                .as("without its start-up")
                .isBetween(59.0, 100.0);
        assertThat(cell.get("startup").isNull()).isTrue();
    }
}

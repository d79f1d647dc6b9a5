package dev.throttlelab.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real stacks of a Node service, whose function has a name only if our flags were added to its own. */
@SuppressWarnings("NullAway.Init") // JUnit sets the fields.
class ProfileIT {
    private static final Path SERVICE = Path.of("src/test/resources/profile").toAbsolutePath();
    private static final String FUNCTION = "burnQuota";
    private static final String CANARY = "--max-http-header-size=31337";
    private static final String LOAD = "load: {rate: 20, duration: %s, warmup: 0s}\nrepetitions: 1\n";
    private static final String LOCAL = "target: {command: [node, '" + SERVICE.resolve("server.js")
            + "'], replicas: 2, env: {NODE_OPTIONS: '${OWN}', WANTED: '${OWN}'}}\n";

    @TempDir
    private Path folder;

    @BeforeEach
    void needsNode() {
        Needs.programs("node");
    }

    @Test
    void everyReplicaOnLocalHasItsStacksAndTheUsersOptionsStayTheirs() throws IOException {
        Needs.cgroups();
        plan(LOCAL + LOAD.formatted("1s"));

        var unused = Program.run(folder, Map.of("OWN", CANARY), run("--runtime=local"));

        assertThat(folded("target.1")).contains(FUNCTION);
        assertThat(folded("target.2")).contains(FUNCTION);
        assertThat(Files.readString(folder.resolve("run/run.json"))).contains("profile=true", "to NODE_OPTIONS");
        assertThat(Shell.sh("find \"$1/run\" -type f -exec zcat -f {} +", folder))
                .doesNotContain(CANARY);
        assertThat(folder).isDirectoryNotContaining("glob:**v8.log");
    }

    @Test
    @Tag("long")
    void aProfilerThatIsLostInTheWindowCostsOnlyTheStacks() throws IOException {
        Needs.cgroups();
        plan(LOCAL + LOAD.formatted("6s"));
        String report;
        try (Program run = new Program(folder, Map.of("OWN", CANARY), run("--format=json"))) {
            run.awaitSaying("starting");
            // Before the window, each replica is sampled for a moment.
            Shell.await("it samples", () -> profilerOf(run) != null);
            Shell.sh("sleep 3");
            Shell.await("it samples the window", () -> profilerOf(run) != null);
            requireNonNull(profilerOf(run)).destroyForcibly();
            report = run.finish().out();
        }
        JsonNode trial = Json.MAPPER.readTree(
                folder.resolve("run/trials/00001/result.json").toFile());
        assertThat(trial.at("/measured/drivers/0/requests/0/counts/ok").asInt()).isEqualTo(120);
        assertThat(trial.get("diagnostics").findValuesAsText("code")).contains("profile_failed");
        // A busy machine can make the trial invalid, and the report is then of its retry.
        if (trial.get("status").asText().equals("valid")) {
            assertThat(report).contains("stacks of target are missing");
        }
    }

    @Test
    void withoutTheRightNothingIsStarted() throws IOException {
        Needs.cgroups();
        Needs.programs("setpriv");
        assumeTrue(
                Shell.succeeds("[ $(id -u) = 0 ] && [ $(</proc/sys/kernel/perf_event_paranoid) -gt 0 ]"),
                "only root can give up a right that others lack");
        plan("target: {burn: 1ms}\n" + LOAD.formatted("1s"));

        String said = Shell.sh("""
                cd "$1"
                setpriv --bounding-set=-perfmon,-sys_admin "$2/bin/throttlelab" run plan.yaml --profile --runtime=local --out=run ||
                  echo "exit $?"
                """, folder, Program.HOME);

        assertThat(said)
                .contains("cannot profile", "kernel.perf_event_paranoid=0")
                .endsWith("exit 2");
        assertThat(folder.resolve("run")).doesNotExist();
    }

    @Test
    @Tag("long")
    void anImageAndItsSidecarKeepTheirOwnOptions() throws IOException {
        Needs.docker();
        plan("""
                target:
                  image: %1$s
                  services:
                    worker: {image: %1$s, env: {BUSY: 1, NODE_OPTIONS: %2$s, WANTED: %2$s}}
                """.formatted(image(), CANARY) + LOAD.formatted("1s"));

        var unused = Program.run(folder, run("--runtime=docker"));

        assertThat(folded("target.1")).contains(FUNCTION);
        assertThat(folded("worker.1")).contains(FUNCTION);
    }

    @Test
    @Tag("long")
    void eachServiceOfAComposeProjectKeepsItsOwnOptions() throws IOException {
        Needs.docker();
        Needs.compose();
        Files.writeString(folder.resolve("compose.yaml"), """
                services:
                  web: {image: %1$s}
                  worker:
                    image: %1$s
                    restart: always
                    read_only: true
                    environment: {BUSY: 1, NODE_OPTIONS: '--title=a$$b', WANTED: '--title=a$$b'}
                """.formatted(image()));
        plan("target: {compose: compose.yaml, service: web, port: 8080}\n" + LOAD.formatted("1s"));

        var unused = Program.run(folder, run("--runtime=docker"));

        assertThat(folded("web.1")).contains(FUNCTION);
        assertThat(folded("worker.1")).contains(FUNCTION);
    }

    @Test
    @Tag("long")
    void aWatchSamplesAContainerAsItIsAndSaysWhichNamesItLacks() {
        Needs.docker();
        String container = Shell.sh("docker run -d --network=none --cpus=0.1 -e BUSY=1 $1", image());
        try {
            Program.Result watch = Program.run(
                            folder, "watch", "--container", container, "--for=15s", "--profile", "--out=run")
                    .expecting(0);

            assertThat(folded("target.1")).contains("uv_run").doesNotContain(FUNCTION);
            assertThat(watch.out().replaceAll("\\s+", " ")).contains("does not list the code that it compiles");
            assertThat(Shell.sh("docker diff $1", container)).isEmpty();
        } finally {
            Shell.sh("docker rm -f $1", container);
        }
    }

    private static String image() {
        String name = "throttlelab-test-profile";
        Shell.sh("docker build -q -t $1 --build-arg BASE=$2 \"$3\"", name, PackagedImage.of("node", 8080), SERVICE);
        return name;
    }

    /** The child that holds perf events. */
    private static @Nullable ProcessHandle profilerOf(Program run) {
        return run.process()
                .children()
                .filter(child -> Shell.succeeds("ls -l /proc/" + child.pid() + "/fd | grep perf_event"))
                .findAny()
                .orElse(null);
    }

    private static String[] run(String option) {
        return new String[] {"run", "plan.yaml", "--profile", "--out=run", option};
    }

    private void plan(String text) throws IOException {
        Files.writeString(folder.resolve("plan.yaml"), text);
    }

    /** Of the first trial, which has them even if a busy machine made it invalid. */
    private String folded(String replica) {
        return Shell.sh(
                "cd \"$1/run\"; zcat trials/00001/stacks.$2.folded.gz || ! cat trials/00001/result.json",
                folder,
                replica);
    }
}

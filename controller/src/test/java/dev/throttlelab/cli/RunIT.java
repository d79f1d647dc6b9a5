package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole runs through the released program. A request costs enough that a busy machine's lag leaves trials valid. */
class RunIT {
    @TempDir
    Path folder;

    @Test
    void theReleaseHasItsPlansAndEveryOneChecks() throws IOException {
        assertThat(Program.run(folder, "--version").expecting(0).out()).matches("throttlelab \\d+\\.\\d+\\.\\d+\n");
        try (Stream<Path> files = Files.walk(Program.HOME.resolve("experiments"))) {
            // The stacks' folders hold Compose files and manifests too. .ci/stacks checks their plans.
            assertThat(files.filter(file -> file.toString().endsWith(".yaml"))
                            .filter(file -> !file.startsWith(Program.HOME.resolve("experiments/stacks")))
                            // It needs a file that is built. .ci/services runs it.
                            .filter(file -> !file.endsWith("etcd/grpc.yaml"))
                            .filter(file -> !file.endsWith("k6.yaml") || Shell.succeeds("command -v k6")))
                    .hasSizeGreaterThan(10)
                    .allSatisfy(plan -> assertThat(
                                    PlanReader.read(plan, List.of(), Map.of()).cells())
                            .isNotEmpty());
        }
        assertThat(Program.run(folder, "check", Program.HOME + "/experiments/throttling.yaml")
                        .expecting(0)
                        .out())
                .contains("4 cells, 4 trials", "cpus=0.5,arrivals=poisson", "load.duration=500s");
    }

    @Test
    void aMissedGoalDoesNotStopTheOtherCellsAndAFolderIsNeverOverwritten() throws IOException {
        Needs.docker();
        Files.writeString(folder.resolve("план.yaml"), """
                target: {burn: [100ms, 400ms]}
                limits: {cpus: 1}
                load: {rate: 2, arrivals: constant, duration: 1s, warmup: 0s}
                repetitions: 1
                goals: [cpu_per_request < 250ms]
                """);

        Program.Result result = Program.run(
                        folder,
                        Map.of("LC_ALL", "C"),
                        "run",
                        "план.yaml",
                        "--out",
                        "the run",
                        "--label",
                        "commit=abc",
                        "--parallel",
                        "500")
                .expecting(1);

        assertThat(result.out().lines()).allMatch(line -> line.length() <= 100);
        assertThat(result.err()).contains("at a time, not 500");
        JsonNode summary = Program.run(folder, "report", "the run", "--format", "json")
                .expecting(0)
                .json();
        assertThat(summary)
                .isEqualTo(Json.MAPPER.readTree(
                        folder.resolve("the run/summary.json").toFile()));
        assertThat(summary.get("runtime").asText()).isEqualTo("docker");
        assertThat(summary.get("cells").findValuesAsText("met")).containsExactly("true", "false");
        assertThat(folder.resolve("the run/report.html")).isNotEmptyFile();
        assertThat(Program.run(folder, "run", "план.yaml", "--out", "the run")
                        .expecting(2)
                        .err())
                .contains("already holds a run");
    }

    @Test
    void moreCpusThanTheMachineHasAreRefusedBeforeAnythingStarts() throws IOException {
        Needs.cgroups();
        Files.writeString(
                folder.resolve("plan.yaml"), "{target: {burn: 1ms}, limits: {cpus: [1, 256]}, load: {rate: 1}}");

        assertThat(Program.run(folder, "run", "plan.yaml", "--runtime", "local")
                        .expecting(2)
                        .err())
                .contains("limits.cpus 256 is more than");
        assertThat(folder.resolve("runs")).doesNotExist();
    }

    @Test
    void initWritesAPlanWithTheImagesPortAndOverwritesNothing() {
        Needs.docker();
        Needs.programs("node");

        Program.run(folder, "init", PackagedImage.of("node", 8080)).expecting(0);

        Target target = PlanReader.read(folder.resolve("throttlelab.yaml"), List.of(), Map.of())
                .cells()
                .get(0)
                .target();
        assertThat(((Target.Image) target).port()).isEqualTo(8080);
        assertThat(folder.resolve("throttlelab.yaml")).content().contains("  port: 8080\n");
        assertThat(Program.run(folder, "init").expecting(2).err()).contains("exists already");
    }

    @Test
    @Tag("long")
    void aUrlNeedsNoPrivilegeAndHungRequestsMakeItsTailALowerBound() throws IOException {
        AtomicInteger seen = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        server.createContext("/", exchange -> {
            if (seen.incrementAndGet() % 50 != 0) {
                exchange.sendResponseHeaders(204, -1);
                exchange.close();
            }
        });
        server.start();
        try {
            Files.writeString(folder.resolve("plan.yaml"), """
                    target: {url: 'http://user:${PASSWORD}@localhost:%d/'}
                    load: {rate: 100, duration: 2s, warmup: 0s, timeout: 1s}
                    repetitions: 1
                    """.formatted(
                            server.getAddress().getPort()));

            Program.Result result = Program.run(
                            folder, Map.of("PASSWORD", "hunter2"), "run", "plan.yaml", "--baseline", "latest")
                    .expecting(0);

            assertThat(result.out()).containsPattern("≥ ?1,000");
            assertThat(result.err()).contains("no earlier run");
            assertThat(seen.get() % 200).as("nothing unscheduled is sent").isZero();
            assertThat(result.out() + result.err() + Shell.sh("find \"$1\"/runs -type f -exec cat {} +", folder))
                    .doesNotContain("hunter2", "dXNlcjpodW50ZXIy");

            Program.Result next = Program.run(
                            folder, Map.of("PASSWORD", "hunter2"), "run", "plan.yaml", "--baseline", "latest")
                    .expecting(0);
            assertThat(next.err()).contains("The baseline is runs/plan/");
            assertThat(next.out()).containsPattern("unchanged|inconclusive");

            String latest = Shell.sh("ls -d \"$1\"/runs/plan/* | tail -n 1", folder);
            Shell.sh("rm -r \"$1\"/trials/* \"$1\"/comparison.json", latest);
            assertThat(Program.run(folder, Map.of("PASSWORD", "hunter2"), "resume", latest)
                            .expecting(0)
                            .out())
                    .as("a resumed run keeps its baseline")
                    .containsPattern("unchanged|inconclusive");
        } finally {
            server.stop(0);
        }
    }
}

package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs whose controller is stopped, politely or not. */
class StoppedRunIT {
    private static final String PLAN = """
            target: {burn: 200ms}
            limits: {cpus: 1}
            load: {rate: '${RATE}', duration: 1s, warmup: 0s}
            repetitions: 2
            """;
    private static final Map<String, String> RATE = Map.of("RATE", "2");

    @TempDir
    Path folder;

    @BeforeEach
    void writePlan() throws IOException {
        Files.writeString(folder.resolve("plan.yaml"), PLAN);
    }

    @Test
    void aKilledRunStillReportsAndResumesWithWhatIsMissing() {
        Needs.docker();
        long pid;
        try (Program run = new Program(folder, RATE, "run", "plan.yaml", "--out", "run", "--runtime", "docker")) {
            pid = run.process().pid();
            run.awaitSaying("done");
            Shell.await("the second target starts", () -> containersOf(pid).contains("target"));
            run.process().destroyForcibly();
        }
        Trial first = RunFolder.open(folder.resolve("run")).load().trials().get(0);

        assertThat(Program.run(folder, "report", "run", "--format", "json")
                        .expecting(0)
                        .json()
                        .at("/cells/0/status")
                        .asText())
                .isEqualTo("incomplete");
        assertThat(Program.run(folder, Map.of("RATE", "3"), "resume", "run")
                        .expecting(2)
                        .err())
                .contains("load.rate: 2 → 3");
        assertThat(Program.run(folder, RATE, "resume", "run", "--budget", "1h")
                        .expecting(2)
                        .err())
                .contains("--budget is for a search");

        assertThat(Program.run(folder, RATE, "resume", "run").expecting(0).err())
                .contains("trial 1 of 1");

        assertThat(containersOf(pid)).isEmpty();
        List<Trial> trials = RunFolder.open(folder.resolve("run")).load().trials();
        assertThat(trials.get(0)).isEqualTo(first);
        Load load = PlanReader.read(folder.resolve("plan.yaml"), List.of(), RATE)
                .cells()
                .get(0)
                .load();
        assertThat(trials.stream()
                        .filter(trial -> trial.status() == Status.VALID)
                        .map(trial -> trial.measured().seed()))
                .containsExactly(load.seedOf(0), load.seedOf(1));

        Shell.sh("sed -i 's/\"kernel\":\"[^\"]*\"/\"kernel\":\"Linux 2.6\"/' \"$1\"", folder.resolve("run/run.json"));
        assertThat(Program.run(folder, RATE, "resume", "run").expecting(2).err())
                .contains("kernel: Linux 2.6 → ");
    }

    @Test
    void anInterruptedRunKeepsFinishedTrialsAndRemovesWhatItStartedWhileASecondRunWaits() {
        Needs.cgroups();
        try (Program run = new Program(
                folder, RATE, "run", "plan.yaml", "--out", "run", "--runtime", "local", "--set", "repetitions=50")) {
            run.awaitSaying("Running");
            assertThat(Program.run(folder, RATE, "resume", "run").expecting(2).err())
                    .contains("still going");
            try (Program second = new Program(folder, RATE, "run", "plan.yaml", "--runtime", "local")) {
                second.awaitSaying("waiting for it to end");
            }
            run.awaitSaying("done");
            List<ProcessHandle> started = run.process().descendants().toList();
            run.process().destroy();

            assertThat(run.finish().expecting(130).err()).contains("throttlelab resume run");
            Shell.await("its processes end", () -> started.stream().noneMatch(ProcessHandle::isAlive));
            assertThat(cgroupsOf(run.process().pid())).isEmpty();
        }
        assertThat(RunFolder.open(folder.resolve("run")).load().trials())
                .isNotEmpty()
                .noneMatch(trial -> trial.status() == Status.FAILED);
        assertThat(folder.resolve("run/summary.json")).content().contains("incomplete");
    }

    @Test
    @Tag("long")
    void aSearchWhoseBudgetRanOutGoesOnWithALargerOne() throws IOException {
        Needs.cgroups();
        Files.writeString(folder.resolve("search.yaml"), """
                target: {burn: 5ms}
                load: {rate: 20, warmup: 0s, duration: 1s}
                goals: [p99 < 2s]
                search: {for: cpus, budget: 1s}
                """);
        assertThat(Program.run(folder, "run", "search.yaml", "--out", "run", "--runtime", "local")
                        .expecting(1)
                        .out())
                .contains("--budget");
        List<Trial> before = RunFolder.open(folder.resolve("run")).load().trials();

        Program.run(folder, "resume", "run").expecting(1);
        assertThat(RunFolder.open(folder.resolve("run")).load().trials()).isEqualTo(before);

        // Room for another window, but not for a confirmation.
        long seconds = 2 * before.get(0).elapsedMillis() / 1000 + 3;
        Program.run(folder, "resume", "run", "--budget", seconds + "s").expecting(1);
        assertThat(RunFolder.open(folder.resolve("run")).load().trials())
                .hasSizeGreaterThan(before.size())
                .startsWith(before.get(0));

        // The next resume reads that budget in place of the plan's.
        assertThat(folder.resolve("run/budget.txt")).hasContent(seconds + "s");
        Files.writeString(folder.resolve("run/budget.txt"), "soon");
        assertThat(Program.run(folder, "resume", "run").expecting(2).err()).contains("search.budget: 'soon'");
    }

    @Test
    void cleanRemovesADeadRunsTargetButNotALiveOnes() throws IOException {
        Needs.cgroups();
        Files.writeString(
                folder.resolve("plan.yaml"), "{target: {command: sleep 300}, limits: {cpus: 1}, load: {rate: 1}}");
        try (Program run = new Program(folder, Map.of(), "run", "plan.yaml")) {
            Supplier<Optional<ProcessHandle>> sleeper = () -> run.process()
                    .descendants()
                    .filter(child -> child.info().command().orElse("").endsWith("sleep"))
                    .findAny();
            Shell.await("the target starts", () -> sleeper.get().isPresent());
            long target = sleeper.get().orElseThrow().pid();
            List<ProcessHandle> agents = run.process()
                    .children()
                    .filter(child -> child.pid() != target)
                    .toList();
            Program.run(folder, "clean", "--runtime", "local").expecting(0);
            assertThat(runs(target)).isTrue();

            run.process().destroyForcibly();
            Shell.await(
                    "our own agents stop by themselves", () -> agents.stream().noneMatch(agent -> runs(agent.pid())));
            Program.run(folder, "clean", "--runtime", "local").expecting(0);

            assertThat(runs(target)).isFalse();
            assertThat(cgroupsOf(run.process().pid())).isEmpty();
        }
    }

    /** An orphan that has ended may stay a zombie where process 1 reaps none. */
    private static boolean runs(long pid) {
        return Shell.succeeds("grep -q '^State:.[^Z]' /proc/" + pid + "/status");
    }

    static String containersOf(long controller) {
        return Shell.sh(
                "docker ps -a --format '{{.Label \"dev.throttlelab.owner\"}} {{.Names}}' | grep -e \"^[0-9a-f]*-$1-\" || true",
                controller);
    }

    static String cgroupsOf(long controller) {
        return Shell.sh(
                "find /sys/fs/cgroup -type d -name \"throttlelab-????????-$1-*\" 2>/dev/null || true", controller);
    }
}

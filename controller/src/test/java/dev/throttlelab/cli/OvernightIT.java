package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Shell;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults of the machine itself, and a soak. They take minutes and need root, so they run only when asked for. */
@Tag("long")
class OvernightIT {
    @TempDir
    Path folder;

    @BeforeEach
    void writePlan() throws IOException {
        Files.writeString(folder.resolve("plan.yaml"), """
                target: {burn: [200ms, 210ms]}
                limits: {cpus: 1}
                load: {rate: 2, arrivals: constant, duration: 3s, warmup: 0s}
                repetitions: 1
                """);
    }

    @Test
    void theEngineRestartsInMidTrial() {
        String restart = System.getProperty("engine.restart");
        assumeTrue(restart != null, "-Dengine.restart names no command that restarts the Docker engine");
        try (Program run = new Program(
                folder,
                Map.of(),
                "run",
                "plan.yaml",
                "--out",
                "run",
                "--runtime",
                "docker",
                "--set",
                "load.duration=10s")) {
            run.awaitSaying("starting");
            Shell.await(
                    "the target starts",
                    () -> StoppedRunIT.containersOf(run.process().pid()).contains("target"));
            Interruption.sleep(Duration.ofSeconds(4));
            Shell.sh(restart);

            assertThat(run.finish().expecting(0).err()).containsPattern("failed: .*Docker engine");
            assertThat(StoppedRunIT.containersOf(run.process().pid())).isEmpty();
        }
    }

    @Test
    void containersStopWithinAMinuteOfLosingTheirController() {
        Needs.docker();
        try (Program run =
                new Program(folder, Map.of(), "run", "plan.yaml", "--runtime", "docker", "--set", "load.duration=5m")) {
            run.awaitSaying("measuring");
            run.process().destroyForcibly();
            long killed = System.nanoTime();

            Shell.await(
                    "they stop",
                    () -> !Shell.succeeds("docker ps --format '{{.Label \"dev.throttlelab.owner\"}}' | grep -e -"
                            + run.process().pid() + "-"));

            assertThat(Duration.ofNanos(System.nanoTime() - killed)).isLessThan(Duration.ofMinutes(1));
            assertThat(Program.run(folder, "clean").expecting(0).out())
                    .contains("Removed container", "Removed network");
        }
    }

    @Test
    void theDiskFills() throws IOException {
        Path disk = Files.createDirectory(folder.resolve("disk"));
        assumeTrue(Shell.succeeds("mount -t tmpfs -o size=1m none " + disk), "only root can mount a small disk");
        try (Program run = new Program(folder, Map.of(), "run", "plan.yaml", "--out", "disk/run")) {
            run.awaitSaying("Running");
            Shell.sh("cat /dev/zero > \"$1\"/filler || true", disk);

            Program.Result result = run.finish().expecting(3);

            Matcher copy = Pattern.compile("No space left on device; the whole run is in (\\S+) instead")
                    .matcher(result.err());
            assertThat(copy.find()).as(result.err()).isTrue();
            assertThat(RunSummarizer.of(RunFolder.open(Path.of(copy.group(1))).load())
                            .cells())
                    .hasSize(2)
                    .allMatch(cell -> cell.status() == Status.VALID);
            Files.delete(disk.resolve("filler"));
            Program.run(folder, "resume", "disk/run").expecting(0);
        } finally {
            Shell.sh("umount \"$1\"", disk);
        }
    }

    @Test
    void aTruncatedTrialIsNamedAndMeasuredAgain() {
        Needs.cgroups();
        Program.run(folder, "run", "plan.yaml", "--out", "run").expecting(0);
        Shell.sh("truncate -s 500 \"$1\"/run/trials/00001/result.json", folder);

        assertThat(Program.run(folder, "report", "run").expecting(0).out())
                .contains("00001.json is damaged", "incomplete");
        assertThat(Program.run(folder, "resume", "run").expecting(0).err()).contains("trial 1 of 1");
    }

    @Test
    void theWallClockJumps() throws IOException {
        Needs.cgroups();
        Needs.programs("faketime");
        Path offset = Files.writeString(folder.resolve("offset"), "+0");
        Map<String, String> faked = Map.of(
                "LD_PRELOAD",
                Shell.sh("faketime -m -f +0 printenv LD_PRELOAD"),
                "FAKETIME_TIMESTAMP_FILE",
                offset.toString(),
                "FAKETIME_CACHE_DURATION",
                "1",
                "FAKETIME_DONT_FAKE_MONOTONIC",
                "1",
                "FAKETIME_FORCE_MONOTONIC_FIX",
                "0");
        try (Program run = new Program(
                folder,
                faked,
                "run",
                "plan.yaml",
                "--out",
                "run",
                "--runtime",
                "local",
                "--set",
                "load.duration=15s")) {
            run.awaitSaying("measuring");
            Files.writeString(offset, "-3h");
            run.awaitSaying("done");
            run.awaitSaying("measuring");
            Interruption.sleep(Duration.ofSeconds(10));
            Files.writeString(offset, "+3h");
            run.finish().expecting(0);
        }

        List<Trial> trials = RunFolder.open(folder.resolve("run")).load().trials();
        assertThat(trials.get(1).startedAt())
                .as("the clock did jump")
                .isLessThan(trials.get(0).startedAt());
        assertThat(trials).allSatisfy(trial -> {
            assertThat(trial.elapsedMillis()).isBetween(15_000L, 120_000L);
            assertThat(trial.measured().drivers().get(0).total()).isEqualTo(new RequestCounts(30, 30, 0, 0, 0));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker", "local"})
    void twoHundredTrialsLeaveNothingBehind(String runtime) throws IOException {
        Needs.docker();
        Needs.cgroups();
        Needs.programs("node");
        String serve = "[%s-e, 'require(\"http\").createServer((q, r) => r.end()).listen(process.env.PORT || 8080)']";
        String target = runtime.equals("docker")
                ? "image: " + PackagedImage.of("node", 8080) + ", command: " + serve.replace("%s", "")
                : "command: " + serve.replace("%s", "node, ");
        Files.writeString(
                folder.resolve("plan.yaml"),
                "{target: {" + target
                        + "}, limits: {cpus: 1}, load: {rate: 50, duration: 100ms, warmup: 0s}, repetitions: 200}");
        try (Program run = new Program(folder, Map.of(), "run", "plan.yaml", "--out", "run", "--runtime", runtime)) {
            List<Long> early = leastHeld(run, 10);
            List<Long> late = leastHeld(run, 185);
            run.finish();

            System.out.println(runtime + ": threads and descriptors of the controller and the driver, early " + early
                    + ", late " + late);
            IntStream.range(0, early.size())
                    .forEach(i -> assertThat(late.get(i)).isLessThanOrEqualTo(early.get(i) + 3));
            assertThat(RunFolder.open(folder.resolve("run")).load().trials())
                    .hasSizeGreaterThanOrEqualTo(200)
                    .noneMatch(trial -> trial.status() == Status.FAILED);
            assertThat(StoppedRunIT.containersOf(run.process().pid())
                            + StoppedRunIT.cgroupsOf(run.process().pid()))
                    .isEmpty();
        }
    }

    /** The fewest threads and descriptors of the controller and of its driver over five trials, since each trial holds some for a while. */
    private List<Long> leastHeld(Program run, int from) {
        Supplier<Integer> stored = () -> RunFolder.holdsRun(folder.resolve("run"))
                ? RunFolder.open(folder.resolve("run")).lastSequence()
                : 0;
        IntStream.rangeClosed(1, from)
                .forEach(trial -> Shell.await("trial " + trial + " ends", () -> stored.get() >= trial));
        ProcessHandle driver = StoppedRunIT.containersOf(run.process().pid())
                .lines()
                .filter(line -> line.contains("-agent-"))
                .map(line -> Shell.sh("docker inspect -f '{{.State.Pid}}' $1", line.replaceFirst(".* ", "")))
                .findAny()
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
                .or(() -> run.process()
                        .children()
                        .filter(child -> child.info().commandLine().orElse("").contains("agent.jar control"))
                        .findAny())
                .orElseThrow();
        List<File> lists = Stream.of(run.process(), driver)
                .flatMap(process -> Stream.of("task", "fd").map(list -> new File("/proc/" + process.pid(), list)))
                .toList();
        long[] least = lists.stream().mapToLong(list -> Long.MAX_VALUE).toArray();
        Shell.await("five more trials end", () -> {
            Arrays.setAll(least, i -> Math.min(least[i], lists.get(i).list().length));
            return stored.get() >= from + 5;
        });
        return LongStream.of(least).boxed().toList();
    }
}

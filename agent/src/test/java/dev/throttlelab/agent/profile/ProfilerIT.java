package dev.throttlelab.agent.profile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.agent.os.ChildJvm;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.api.protocol.StackSamples.Gap;
import dev.throttlelab.api.protocol.StackSamples.Reason;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Samples real programs. Windows last for an amount of CPU time, so that a busy machine gives as many samples. */
@Timeout(180)
class ProfilerIT {
    private static final long CPU_NANOS = 500_000_000;

    @TempDir
    static Path folder;

    private final Profiler profiler = new Profiler();

    @BeforeAll
    static void build() throws Exception {
        assumeTrue(System.getProperty("user.name").equals("root"), "needs root");
        for (String name : List.of("busy.c", "busy.go", "busy.js")) {
            try (InputStream source = requireNonNull(ProfilerIT.class.getResourceAsStream("/profile/" + name))) {
                Files.copy(source, folder.resolve(name));
            }
        }
        run("gcc -O0 -o native busy.c && strip -o stripped native");
    }

    @AfterEach
    void stop() {
        profiler.removeAll();
    }

    @Test
    void samplesStandForTheGroupsCpuTimeAndForNoOtherGroups() throws Exception {
        try (GroupedProgram target = start("./native");
                GroupedProgram other = start("./stripped")) {
            StackSamples samples = sample(target, true);

            assertThat(other.cpuNanos()).isGreaterThan(CPU_NANOS / 10);
            assertThat((samples.timesMicros().length + samples.lost()) * samples.intervalNanos())
                    .isBetween(CPU_NANOS * 7 / 10, CPU_NANOS * 3 / 2);
            assertThat(samples.timesMicros()).isSorted();
            assertThat(share(samples, "native;native;.*")).isEqualTo(1);
            assertThat(share(samples, ".*;main;one_part;spin")).isBetween(0.04, 0.4);
            assertThat(share(samples, ".*;main;three_parts;spin")).isBetween(0.35, 0.9);
        }
    }

    @Test
    void aStrippedProgramsFramesAreItsFilesName() throws Exception {
        try (GroupedProgram target = start("./stripped")) {
            StackSamples samples = sample(target, true);

            assertThat(share(samples, ".*;\\[stripped]")).isGreaterThan(0.5);
            assertThat(samples.gaps().get(0))
                    .extracting(Gap::reason, Gap::subject)
                    .containsExactly(Reason.NO_SYMBOLS, "stripped");
        }
    }

    @Test
    void processesShorterThanAnIntervalAreSampledAndNamed() throws Exception {
        try (GroupedProgram target = start("sh", "-c", "echo ready; while :; do ./native once; done")) {
            StackSamples samples = sample(target, true);

            assertThat(share(samples, "native;native;.*;main;three_parts;spin")).isGreaterThan(0.05);
            assertThat(share(samples, ".*;\\[kernel]")).isGreaterThan(0.05);
        }
    }

    @Test
    void strippedGoHasItsInlinedFunctionsAndTheCallersThatFramePointersMiss() throws Exception {
        namesGo("");
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"-buildmode=pie", "-buildmode=pie -ldflags='-s -w -linkmode=external'"})
    void soHasPositionIndependentGo(String flags) throws Exception {
        namesGo(flags);
    }

    @Test
    void nodesTiersHaveOneNameAndItsFilesAreRemoved() throws Exception {
        try (GroupedProgram target = start("node", "busy.js")) {
            StackSamples samples = sample(target, true);

            assertThat(share(samples, ".*;sweepCache \\(busy.js\\).*")).isGreaterThan(0.5);
            assertThat(samples.frames())
                    .filteredOn(name -> name.contains("sweepCache"))
                    .hasSize(1);
            assertThat(folder).isDirectoryNotContaining("glob:**.log");
            assertThat(Path.of("/tmp/perf-" + target.process.pid() + ".map")).doesNotExist();
        }
    }

    @Test
    void aLogThatNodesCommandLineAsksForIsKept(@TempDir Path own) throws Exception {
        try (GroupedProgram target = new GroupedProgram(
                own, List.of("node", "--prof", folder.resolve("busy.js").toString()))) {
            sample(target, true);

            assertThat(own).isDirectoryContaining("glob:**.log");
        }
    }

    @Test
    void aJvmIsLeftAloneWhenWatchedAndOtherwiseNamesInlinedMethodsInEveryWindow() throws Exception {
        try (GroupedProgram target = new GroupedProgram(folder, ChildJvm.command(List.of("-Xmx32m"), BusyJvm.class))) {
            String inlined =
                    "java;sweeper;java.lang.Thread.run;.*BusyJvm.lambda\\$main;.*BusyJvm.sweepCache;.*BusyJvm.small";
            for (int window = 0; window < 2; window++) {
                StackSamples samples = sample(target, true);

                assertThat(share(samples, inlined)).isGreaterThan(0.3);
                assertThat(samples.timesMicros().length * samples.intervalNanos())
                        .isBetween(CPU_NANOS * 7 / 10, CPU_NANOS * 3 / 2);
                assertThat(samples.frames()).noneMatch(name -> name.matches(".*Lambda.*\\d.*"));
            }
            assertThat(Path.of("/tmp"))
                    .isDirectoryNotContaining("glob:**/throttlelab-*-" + target.process.pid() + ".*");
        }
        try (GroupedProgram target = new GroupedProgram(folder, ChildJvm.command(List.of("-Xmx32m"), BusyJvm.class))) {
            StackSamples samples = sample(target, false);

            assertThat(samples.gaps().get(0).reason()).isEqualTo(Reason.JVM_NOT_ATTACHED);
            assertThat(share(samples, "java;sweeper;.*")).isGreaterThan(0.5);
            assertThat(Path.of("/proc/" + target.process.pid() + "/maps"))
                    .content()
                    .doesNotContain("throttlelab-");
        }
    }

    @Test
    void aThreadIdThatIsNowAnotherProgramsIsNotSignalled() throws Exception {
        try (GroupedProgram target = new GroupedProgram(folder, ChildJvm.command(List.of("-Xmx32m"), BusyJvm.class));
                GroupedProgram other = start("./native");
                JvmProfiler jvm = new JvmProfiler((int) target.process.pid(), 1_000_000_000)) {
            List<Integer> ids = List.of((int) target.process.pid(), (int) other.process.pid());
            ids.forEach(id -> jvm.covers(id, System.nanoTime()));

            assertThat(ids).map(id -> jvm.covers(id, System.nanoTime())).containsExactly(true, false);
        }
    }

    @Test
    void pythonIsSaidToHideItsFunctions() throws Exception {
        try (GroupedProgram target = start("/usr/bin/python3", "-uc", "print('ready')\nwhile True: pass")) {
            StackSamples samples = sample(target, true);

            assertThat(samples.gaps())
                    .containsExactly(new Gap(Reason.INTERPRETER, "python3", samples.timesMicros().length));
        }
    }

    @Test
    void aGroupThatCannotBeSampledApartFromOthersIsRefused() throws Exception {
        assumeTrue(Cgroup.ofSelf().version() == 1, "needs cgroup v1");
        try (GroupedProgram target = new GroupedProgram(folder, List.of("./native"), List.of("cpu", "cpuacct"))) {
            assertThatThrownBy(() -> profiler.check(new ProfileOrder(List.of(target.locator), false)))
                    .hasMessageContaining("share the perf_event group");
        }
    }

    @Test
    void withoutTheRightTheCheckSaysWhatIsMissing() throws Exception {
        List<String> command = new ArrayList<>(List.of("setpriv", "--bounding-set=-perfmon,-sys_admin"));
        command.addAll(ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), ProfilerIT.class));

        Process check = new ProcessBuilder(command).redirectErrorStream(true).start();

        assertThat(new String(check.getInputStream().readAllBytes(), UTF_8))
                .contains("may not sample stacks", "Permission denied", "CAP_PERFMON");
    }

    public static void main(String[] args) {
        new Profiler().check(new ProfileOrder(List.of(), false));
    }

    private void namesGo(String flags) throws Exception {
        run("go build -o gopher -ldflags='-s -w' " + flags + " busy.go");
        try (GroupedProgram target = start("./gopher")) {
            StackSamples samples = sample(target, true);

            assertThat(share(samples, ".*;main.main;main.sweepCache;main.small"))
                    .isGreaterThan(0.05);
            assertThat(share(samples, ".*;main.leaf"))
                    .isPositive()
                    .isEqualTo(share(
                            samples, "gopher;gopher;runtime.goexit;runtime.main;main.main;main.callsLeaf;main.leaf"));
            assertThat(share(samples, ".*sha256.block.*"))
                    .isPositive()
                    .isEqualTo(share(samples, ".*;main.main;main.auditRequest;.*sha256.block.*"));
        }
    }

    private StackSamples sample(GroupedProgram target, boolean own) throws Exception {
        profiler.start(new ProfileOrder(List.of(target.locator), own));
        long start = System.nanoTime();
        long used = target.cpuNanos();
        target.sendLine();
        while (target.cpuNanos() < used + CPU_NANOS) {
            Thread.sleep(20);
        }
        StackSamples samples = profiler.report(new ProfileOrder.Request(target.locator, start, System.nanoTime()));
        return samples;
    }

    private static double share(StackSamples samples, String pattern) {
        return Arrays.stream(samples.stackOfSample())
                .map(stack -> folded(samples, stack).matches(pattern) ? 1 : 0)
                .average()
                .orElseThrow();
    }

    private static String folded(StackSamples samples, int position) {
        StackSamples.Stack stack = samples.stacks().get(position);
        return Arrays.stream(stack.frames())
                .mapToObj(samples.frames()::get)
                .collect(joining(";", stack.process() + ";" + stack.thread() + ";", ""));
    }

    private static GroupedProgram start(String... command) throws Exception {
        return new GroupedProgram(folder, List.of(command));
    }

    private static void run(String command) throws Exception {
        Process process = new ProcessBuilder("sh", "-c", command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}

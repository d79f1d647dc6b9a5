package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabRuns.run;
import static dev.throttlelab.agent.lab.LabRuns.runInNewJvm;
import static dev.throttlelab.agent.lab.LabRuns.runOnOneCpu;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.api.protocol.LabOutcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each lab against the real kernel. The bounds are on counts and shares, which a busy machine changes little. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
class LabsTest {
    private Set<ProcessHandle> childrenBefore;

    @BeforeEach
    void noteChildren() {
        childrenBefore = ProcessHandle.current().children().collect(Collectors.toSet());
    }

    @Test
    void anOverrideChangesTheProcessorsThatTheJvmSeesAndWithThemItsCollector() throws Exception {
        LabOutcome outcome = runInNewJvm("cpu-info", "processors=1");
        assertThat(outcome.figures()).containsEntry("processors", 1.0);
        assertThat(outcome.finding()).contains("as the override predicts");
        assertThat(outcome.facts()).containsEntry("collector", "Serial");
    }

    @Test
    void spinningThreadsShareOneCoreEquallyAndArePreemptedRatherThanBlocked() throws Exception {
        LabOutcome outcome = runOnOneCpu("spin", "threads=3x", "duration=600000000");
        Map<String, Double> figures = outcome.figures();
        assertThat(figures).containsEntry("threads", 3.0);
        assertThat(figures.get("cpu_ms")).isBetween(10.0, 630.0);
        assertThat(figures.get("imbalance_percent")).isLessThan(50);
        assertThat(figures.get("involuntary_switches")).isGreaterThan(figures.get("voluntary_switches"));
        assertThat(outcome.series().get(0).values().stream().reduce(0.0, Double::sum))
                .isEqualTo(figures.get("iterations"));
    }

    @Test
    void fixedWorkOnOneCoreTakesAtLeastTheSumOfItsThreadsWork() throws Exception {
        LabOutcome outcome = runOnOneCpu("fixed-work", "threads=2");
        Map<String, Double> figures = outcome.figures();
        assertThat(figures.get("cpu_ms"))
                .as("200 million dependent steps, had the JIT not removed them")
                .isGreaterThan(50)
                .isCloseTo(outcome.expected().get("cpu_ms"), withinPercentage(60));
        assertThat(figures.get("elapsed_ms")).isGreaterThan(0.95 * figures.get("cpu_ms"));
        assertThat(figures.get("involuntary_switches")).isGreaterThan(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"threads", "processes"})
    void aRoundTripOnOneCoreIsTwoSwitches(String between) throws Exception {
        LabOutcome outcome = runOnOneCpu("ping-pong", "between=" + between, "rounds=2000", "working_set=4096");
        assertThat(outcome.figures().get("switches_per_round")).isBetween(1.95, 2.5);
        assertThat(outcome.figures().get("voluntary_switches_per_round")).isBetween(0.9, 2.1);
        assertThat(outcome.figures().get("warm_touch_us")).isPositive();
        assertNoChildIsLeft();
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void virtualThreadsSwitchWithoutTheKernel() throws Exception {
        LabOutcome outcome = runInNewJvm("ping-pong", "between=virtual", "rounds=50000", "working_set=0");
        assertThat(outcome.figures().get("switches_per_round")).isLessThan(0.05);
    }

    @Test
    void aNicedProcessGetsAboutItsWeightsShare() throws Exception {
        assumeTrue(KernelThread.current().nice() <= 0, "the tests run niced");
        LabOutcome outcome = run("nice-race", "nice=5", "duration=1000000000");
        assertThat(outcome.figures().get("expected_share")).isEqualTo(335.0 / (335 + 1024));
        assertThat(outcome.figures().get("share")).isBetween(0.15, 0.38);
        assertNoChildIsLeft();
    }

    @Test
    void niceReachesEveryThreadAtLaunchAndOneAfterwards() throws Exception {
        int own = KernelThread.current().nice();
        assumeTrue(own < KernelThread.MAX_NICE, "the tests run at the highest nice value");
        Map<String, Double> atLaunch = run("thread-nice", "set=at-launch").figures();
        assertThat(atLaunch.get("niced_threads")).isGreaterThan(5).isEqualTo(atLaunch.get("threads"));
        assertThat(run("thread-nice", "set=in-process").figures()).containsEntry("niced_threads", 1.0);
        assertThat(KernelThread.current().nice()).isEqualTo(own);
        assertNoChildIsLeft();
    }

    @Test
    void aChildEndsWithItsInputEvenInTheMiddleOfARace() throws Exception {
        Process runner = LabProcess.builder(
                        NiceRaceLab.class,
                        "19",
                        Long.toString(Duration.ofMinutes(1).toNanos()))
                .start();
        try {
            assertThat(runner.inputReader(UTF_8).readLine()).isEqualTo("ready");
            runner.getOutputStream().write((System.nanoTime() + "\n").getBytes(UTF_8));
            runner.getOutputStream().flush();
            assertThat(runner.waitFor(100, TimeUnit.MILLISECONDS)).isFalse();
            runner.getOutputStream().close();
            assertThat(runner.waitFor(30, TimeUnit.SECONDS)).isTrue();
        } finally {
            runner.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @CsvSource({"unbuffered, 100000", "buffered, 37", "writev, 98"})
    void theKernelCountsTheWritesThatEachModeShouldMake(String mode, double calls) throws Exception {
        assumeTrue(Files.exists(Path.of("/proc/thread-self/io")), "this kernel does not count I/O");
        assertThat(run("writes", "mode=" + mode).figures()).containsEntry("write_calls", calls);
    }

    @ParameterizedTest
    @EnumSource
    void everyModeWritesTheSameLines(LineWriter.Mode mode) throws Exception {
        try (LineWriter writer = new LineWriter(6000)) {
            writer.write(mode, 6000);
            assertThat(Files.readAllLines(writer.file().path().toPath()))
                    .isEqualTo(IntStream.range(0, 6000)
                            .mapToObj(line -> String.format(Locale.ROOT, "request 1%014d", line))
                            .toList());
        }
    }

    @Test
    void costsRiseFromAFunctionCallToAThreadSwitch() throws Exception {
        LabOutcome outcome = runInNewJvm("costs");
        assertThat(Stream.of("function_call_ns", "getpid_ns", "thread_switch_ns")
                        .map(outcome.figures()::get))
                .doesNotContainNull()
                .isSorted();
        assertThat(outcome.figures().get("function_call_ns"))
                .as("a call that was not inlined")
                .isGreaterThan(0.3);
        assertThat(outcome.figures()).containsKey("minor_fault_ns");
        assertThat(outcome.facts().get("io_uring")).matches("allowed|not allowed: .*errno.*");
    }

    private void assertNoChildIsLeft() {
        assertThat(ProcessHandle.current().children().filter(child -> !childrenBefore.contains(child)))
                .isEmpty();
    }
}

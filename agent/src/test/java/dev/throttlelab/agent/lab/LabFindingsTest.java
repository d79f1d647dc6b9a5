package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabRuns.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.lab.LabSetting;
import dev.throttlelab.api.protocol.LabOutcome;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the labs conclude from made-up measurements, above all from those that contradict the theory. */
class LabFindingsTest {
    private static final long SECOND = 1_000_000_000;
    private static final CpuAllowance HALF_A_CPU = new CpuAllowance(CpuSet.parse("0-3"), 0.5);
    private static final CpuAllowance TWO_CORES = new CpuAllowance(CpuSet.parse("0-1"), null);

    @ParameterizedTest
    @CsvSource({"0, , 1", "0-3, 0.5, 1", "0-3, 2, 2", "0-3, 2.1, 3", "0-1, 4, 2"})
    void theJvmShouldSeeTheSmallerOfCpusetAndQuotaRoundedUp(String cpuset, Double quota, double expected) {
        LabOutcome outcome =
                CpuInfoLab.outcome(64, new CpuAllowance(CpuSet.parse(cpuset), quota), OptionalLong.empty());
        assertThat(outcome.expected()).containsEntry("processors", expected);
        assertThat(outcome.finding()).contains("sees 64 processors, though");
        assertThat(outcome.figures().containsKey("quota_cpus")).isEqualTo(quota != null);
    }

    @Test
    void spinSetsItsCpuTimeBesideWhatTheLimitsAllow() {
        List<WorkerResult> results = List.of(
                new WorkerResult(90, 3 * SECOND, SECOND * 3 / 4, 0, 49),
                new WorkerResult(110, 3 * SECOND, SECOND * 3 / 4, 1, 48));
        LabOutcome outcome = SpinLab.outcome(results, 3 * SECOND, HALF_A_CPU);
        assertThat(outcome.figures()).contains(entry("iterations", 200.0), entry("mean_slice_ms", 15.0));
        assertThat(outcome.finding()).contains("close to the 1,500 ms", "more than 10% from", "were 1 of 98");
        assertThat(SpinLab.outcome(results, 3 * SECOND, TWO_CORES).finding()).contains("75% below the 6,000 ms");
    }

    @ParameterizedTest
    @CsvSource({"1, 100, 100% above", "2, 100, 100% above", "4, 200, close to", "8, 400, 50% below"})
    void fixedWorkShouldTakeLongerOnlyBeyondTheCores(int threads, double expected, String words) {
        WorkerResult result = new WorkerResult(1, SECOND / 5, SECOND / 10, 0, 0);
        LabOutcome outcome = FixedWorkLab.outcome(Collections.nCopies(threads, result), SECOND / 10, TWO_CORES);
        assertThat(outcome.expected()).containsEntry("elapsed_ms", expected);
        assertThat(outcome.finding()).contains(words);
    }

    @Test
    void pingPongSubtractsTheBridgeAndSplitsTheRest() {
        LabOutcome outcome = PingPongLab.outcome(
                new PingPong.Result(10_500_000, 1000, 0), 1000, new PingPongLab.Parts(500, 2500, 5000), 2);
        assertThat(outcome.figures())
                .contains(entry("round_trip_us", 10.0), entry("empty_round_trip_us", 2.0), entry("excess_us", 3.0));
        assertThat(outcome.finding()).contains("though theory expects 2", "leaves 3 µs");
        assertThat(PingPongLab.outcome(
                                new PingPong.Result(5_000_000, 2000, 0),
                                1000,
                                new PingPongLab.Parts(500, 2500, 5000),
                                2)
                        .finding())
                .contains("close to theory's 2", "lost in the noise");
    }

    @Test
    void aHeadlineThatIsNotPositiveFailsTheLab() {
        assertThatThrownBy(() ->
                        PingPongLab.outcome(new PingPong.Result(400, 2, 0), 1, new PingPongLab.Parts(500, 400, 0), 2))
                .hasMessageContaining("no positive round_trip_us");
    }

    @ParameterizedTest
    @CsvSource({"0, 50%", "5, 24.7%", "10, 9.7%", "15, 3.4%", "19, 1.4%"})
    void theExpectedShareFollowsTheKernelsWeights(int nice, String share) {
        LabOutcome outcome = NiceRaceLab.outcome(
                new NiceRaceLab.ProcessResult(0, 100, 1), new NiceRaceLab.ProcessResult(nice, 300, 3));
        assertThat(outcome.finding()).contains("got 75%", "above the " + share);
    }

    @Test
    void threadsOfOneNameKeepABarEach() {
        LabOutcome outcome =
                ThreadNiceLab.outcome(List.of(new KernelThread("java", 0), new KernelThread("java", 10)), 10, true);
        assertThat(outcome.series().get(0).labels()).containsExactly("java", "java (2)");
        assertThat(outcome.finding()).contains("though theory expects 2");
    }

    @Test
    void aThreadsNameMayHoldBracketsAndSpaces() {
        assertThat(KernelThread.parse("7 (a) b (c) S 1 7 7 0 -1 64 5 0 0 0 1 2 0 0 30 10 9 0 100"))
                .isEqualTo(new KernelThread("a) b (c", 10));
    }

    @Test
    void writesThatTheKernelDoesNotCountAreLeftOut() {
        WritesLab.Pass pass = new WritesLab.Pass(1e6, 1e6, 5e5, OptionalDouble.empty());
        WritesLab.Pass unbuffered = new WritesLab.Pass(9e7, 5e7, 4e7, OptionalDouble.empty());
        LabOutcome outcome = WritesLab.outcome(LineWriter.Mode.BUFFERED, pass, Optional.of(unbuffered));
        assertThat(outcome.figures())
                .doesNotContainKey("write_calls")
                .contains(entry("ns_per_line", 10.0), entry("speedup", 50.0));
        assertThat(outcome.facts().get("write_calls")).startsWith("not measured");
    }

    @Test
    void aCostThatCannotBeHadIsSaidAndAnUnusualOneIsNamed() {
        LabOutcome outcome = CostsLab.outcome(
                Map.of(
                        "getpid_ns",
                        120.0,
                        "clock_read_ns",
                        900.0,
                        "sched_yield_ns",
                        -3.0,
                        "major_fault_ns",
                        Double.NaN),
                50,
                Optional.of("Operation not permitted (errno 1)"));
        assertThat(outcome.figures()).containsOnlyKeys("clock_read_ns", "getpid_ns", "bridge_ns");
        assertThat(outcome.facts().get("major_fault_ns")).contains("tmpfs");
        assertThat(outcome.facts().get("sched_yield_ns")).contains("noise");
        assertThat(outcome.finding()).contains("except clock read (900 ns against 20)", "io_uring is not allowed");
    }

    @Test
    void pingPongRefusesWhatCannotRunOrWouldTakeMinutes() {
        LabKind lab = LabKind.PING_PONG;
        Map<String, String> virtual = settings("between=virtual", "rounds=1000", "working_set=0");
        assertThat(lab.refusal(virtual, 17).orElseThrow()).contains("Java 21", "Java 17");
        assertThat(lab.refusal(virtual, 21)).isEmpty();
        assertThat(lab.refusal(settings("between=threads", "rounds=50000", "working_set=67108864"), 17)
                        .orElseThrow())
                .contains("256 GiB");
    }

    @Test
    void aMultipleOfTheCoresIsBoundedToo() {
        assertThat(LabSetting.SPIN_THREADS.threadCount(settings("threads=2x"), 10))
                .isEqualTo(20);
        assertThatThrownBy(() -> LabSetting.SPIN_THREADS.threadCount(settings("threads=100x"), 64))
                .hasMessageContaining("6400 threads");
    }
}

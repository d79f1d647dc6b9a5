package dev.throttlelab.analysis.comparison;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.GateTrials;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.comparison.GateStatus.Ending;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Stopping, losses and notes, on pairs with two windows a side. {@link GateCpuTest} has pairs of one. */
class GateLookTest {
    private static final String OLD = "image=old";
    private static final String NEW = "image=new";

    private final List<SyntheticTrial> slices = new ArrayList<>();
    private int pairs;

    /** Adds a pair of two slices a side, which take 16 s in all. The machine's speed differs from pair to pair. */
    private void pair(UnaryOperator<SyntheticTrial> change, double cpuRatio) {
        double cpuMs = 5 * (1 + 0.2 * (pairs % 3));
        for (int slice = 0; slice < 2; slice++) {
            slices.add(slice(OLD, slice).cpuPerRequestMs(cpuMs).thread("worker", 100 * cpuMs));
            slices.add(change.apply(slice(NEW, slice)
                    .cpuPerRequestMs(cpuMs * cpuRatio * (1 + 0.002 * (pairs % 2)))
                    .thread("worker", 100 * cpuMs)
                    .thread("GC", 100 * cpuMs * (cpuRatio - 1))));
        }
        pairs++;
    }

    private void pairs(int count, double cpuRatio) {
        IntStream.range(0, count).forEach(i -> pair(slice -> slice, cpuRatio));
    }

    private SyntheticTrial slice(String id, int slice) {
        return SyntheticTrial.of(id)
                .searching(id, Trial.Purpose.GATE)
                .seconds(1)
                .window(slice + 1)
                .repetition(Gate.repetition(pairs, slice))
                .ok(100, 20 + pairs % 2);
    }

    private StoredRun run(int budgetSeconds) {
        return SyntheticRun.of(slices)
                .baseline("target.image", "old")
                .gate(0.05, Duration.ofSeconds(budgetSeconds))
                .build();
    }

    private Ending ending() {
        return new GateLook(run(600).manifest(), run(600).trials(), NEW)
                .status()
                .ending();
    }

    private CellVerdict verdict(int budgetSeconds) {
        return RunSummarizer.of(run(budgetSeconds)).comparison().cells().get(0);
    }

    @Test
    void equalVersionsAreUnchangedAfterFivePairsAndNotBefore() {
        pairs(4, 1);
        Comparison early = RunSummarizer.of(run(600)).comparison();
        pairs(1, 1);

        assertThat(early.unmeasured()).containsExactly(NEW);
        assertThat(early.findings().get(0))
                .startsWith("The gate was interrupted after 4 pairs")
                .contains("throttlelab resume");
        assertThat(verdict(600).verdict()).isEqualTo(Verdict.UNCHANGED);
        assertThat(verdict(600).gate()).isEqualTo(new GateStatus(Ending.DECIDED, 5, 0, 10, 80_000, null));
    }

    @Test
    void moreCpuIsARegressionThatSaysWhereItWent() {
        pairs(5, 1.1);

        assertThat(verdict(600).verdict()).isEqualTo(Verdict.REGRESSED);
        assertThat(verdict(600).figures()).allMatch(Comparison.Figure::hasInterval);
        assertThat(verdict(600).extraCpu()).extracting(ExtraCpu::name).containsExactly("GC", "user", "system");
        assertThat(verdict(600).explanation()).contains("By thread: GC +0.5");
    }

    @Test
    void aChangeOfJustTheThresholdGoesOnUntilTheBudgetEnds() {
        pairs(6, 1.05);

        assertThat(ending()).isEqualTo(Ending.UNFINISHED);
        assertThat(verdict(100).verdict()).isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(verdict(100).explanation()).contains("gate.budget");
    }

    @Test
    void afterItsLastPairAGateDoesNotBlameTheBudget() {
        pairs(Gate.MAX_PAIRS, 1.05);

        assertThat(verdict(6000).verdict()).isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(verdict(6000).explanation()).contains("at most 20 pairs").doesNotContain("The budget ran out");
    }

    @Test
    void figuresWithoutBoundsAreNotSaidToHaveASizeInBrackets() {
        pair(slice -> slice.ok(3, 5000), 1);

        assertThat(verdict(17).explanation())
                .contains("too little data to judge")
                .doesNotContain("in brackets");
    }

    @Test
    void boundsFromTwoPairsThatDisagreeAreNeitherShownNorTakenForATimeout() {
        pairs(1, 1);
        pair(slice -> slice.ok(3, 5000), 1);
        Comparison.Figure p99 = verdict(40).figures().get(0);

        assertThat(p99.name()).isEqualTo(Comparison.P99);
        assertThat(p99.baseIsLowerBound()).isFalse();
        assertThat(p99.candidateIsLowerBound()).isFalse();
        assertThat(p99.hasInterval()).isFalse();
        assertThat(p99.detectable()).isNull();
    }

    @Test
    void aSideThatIsStillCompilingIsNamed() {
        IntStream.range(0, 5).forEach(i -> pair(slice -> slice.thread("C2 CompilerThre", 20), 1));
        slices.get(0).thread("C1 CompilerThre", 20);
        assertThat(verdict(600).explanation()).doesNotContain("not warm");

        // The new version's slices use 5.8 s of CPU in all.
        slices.get(1).thread("C1 CompilerThre", 380);
        assertThat(verdict(600).explanation())
                .contains("The new version was not warm: its JIT compilers ran or waited for 10% of its CPU time")
                .doesNotContain("The base was");
    }

    @Test
    void aTailThatSomeStartsHaveKeepsItGoingUntilThatIsSure() {
        for (int bad = 1; bad <= 5; bad++) {
            pairs(1, 1);
            assertThat(ending()).isEqualTo(Ending.UNFINISHED);
            pair(slice -> slice.ok(3, 900), 1);
        }

        assertThat(verdict(600).verdict()).isEqualTo(Verdict.REGRESSED);
        assertThat(verdict(600).explanation()).contains("intermittent");
    }

    @Test
    void aSliceThatIsInvalidOnOneSideIsLeftOutOnBoth() {
        pairs(5, 1);
        slices.get(0).cpuPerRequestMs(50);
        slices.get(1).status(Status.INVALID, "the driver fell behind");

        assertThat(verdict(600).verdict()).isEqualTo(Verdict.UNCHANGED);
        assertThat(verdict(600).gate().slices()).isEqualTo(9);
    }

    @Test
    void aP99ThatDiffersFromItsCellsIsExplained() {
        pairs(5, 1);
        slices.get(0).ok(50, 900);
        assertThat(verdict(80).explanation()).doesNotContain("Cells table");

        slices.get(1).status(Status.INVALID, "the driver fell behind");

        assertThat(verdict(80).explanation())
                .containsPattern("give image=old a p99 of 21 ms. The Cells table .* give 90\\d ms")
                .doesNotContain("give image=new");
    }

    @Test
    void aLostPairIsReplacedAndTwoInARowEndTheGate() {
        pairs(1, 1);
        pair(slice -> slice.status(Status.FAILED, "it exited"), 1);
        Ending afterOne = ending();
        pair(slice -> slice.status(Status.FAILED, "it exited"), 1);

        assertThat(List.of(afterOne, ending())).containsExactly(Ending.UNFINISHED, Ending.FAILED);
        assertThat(RunSummarizer.of(run(600)).comparison().findings())
                .anyMatch(finding -> finding.contains("image=new: it exited"));
    }

    @Test
    void simulatedGatesPassEqualVersionsAtTwoPercentAndCatchThreeAtOne() {
        GateTrials noisy = new GateTrials(0.01, 0.1, 0.1);
        GateTrials.Outcome equal = noisy.gates(0, 0.02, 10);

        assertThat(equal.share(Verdict.REGRESSED)).isZero();
        assertThat(equal.share(Verdict.UNCHANGED)).isGreaterThanOrEqualTo(0.9);
        assertThat(noisy.gates(0.03, 0.01, 10).share(Verdict.REGRESSED)).isGreaterThanOrEqualTo(0.9);
    }
}

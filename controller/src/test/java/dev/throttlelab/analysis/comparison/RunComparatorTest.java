package dev.throttlelab.analysis.comparison;

import static dev.throttlelab.analysis.comparison.Comparison.Verdict.IMPROVED;
import static dev.throttlelab.analysis.comparison.Comparison.Verdict.INCONCLUSIVE;
import static dev.throttlelab.analysis.comparison.Comparison.Verdict.REGRESSED;
import static dev.throttlelab.analysis.comparison.Comparison.Verdict.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunComparatorTest {
    /** A trial for each of these latencies. */
    private static List<SyntheticTrial> trials(String id, double cpuMs, double... latenciesMs) {
        return IntStream.range(0, latenciesMs.length)
                .mapToObj(i -> SyntheticTrial.of(id)
                        .repetition(i)
                        .ok(500, latenciesMs[i])
                        .cpuPerRequestMs(cpuMs * (1 + i / 500.0)))
                .toList();
    }

    private static List<SyntheticTrial> steady(String... ids) {
        return Stream.of(ids).flatMap(id -> trials(id, 5, 20, 20, 20).stream()).toList();
    }

    private static Comparison compare(List<SyntheticTrial> base, List<SyntheticTrial> candidate) {
        return RunComparator.between(
                SyntheticRun.of(base).build(), SyntheticRun.of(candidate).build(), 0.1);
    }

    private static CellVerdict against20Ms(List<SyntheticTrial> candidate) {
        return compare(steady("all"), candidate).cells().get(0);
    }

    /** Of p99, CPU per request and the error rate. */
    private static List<Comparison.Verdict> verdicts(CellVerdict cell) {
        return cell.figures().stream().limit(3).map(Comparison.Figure::verdict).toList();
    }

    @Test
    void aRunAgainstItselfIsUnchanged() {
        CellVerdict cell = against20Ms(steady("all"));

        assertThat(verdicts(cell)).containsExactly(UNCHANGED, UNCHANGED, UNCHANGED);
        assertThat(cell.p99Ratio()).isEqualTo(1);
    }

    @Test
    void theFirstFindingIsTheGravestVerdictWithItsFigure() {
        List<SyntheticTrial> oneSlower = Stream.concat(
                        steady("cpus=1").stream(), trials("cpus=2", 5, 30, 30, 30).stream())
                .toList();

        assertThat(compare(steady("all"), trials("all", 7.5, 30, 30, 30)).findings())
                .containsExactly("Regressed: CPU per request rose 50%, from 5.01 to 7.52 ms.");
        assertThat(compare(steady("all"), trials("all", 5, 10, 10, 10)).findings())
                .containsExactly("Improved: p99 fell 50%, from 20 to 10 ms.");
        assertThat(compare(steady("all"), steady("all")).findings())
                .containsExactly(
                        "Unchanged: CPU per request went from 5.01 ms to 5.01 ms, which is within the threshold.");
        assertThat(compare(steady("all"), trials("all", 5, 14, 20, 23))
                        .findings()
                        .get(0))
                .startsWith("Inconclusive: p99 went from 20 ms to 23 ms");
        assertThat(compare(steady("cpus=1", "cpus=2"), oneSlower).findings())
                .containsExactly("Regressed in 1 of 2 cells: at cpus=2, p99 rose 50%, from 20 to 30 ms.");
    }

    @Test
    void p99HasRegressedWhenItsLowerBoundPassesTheThreshold() {
        CellVerdict cell = against20Ms(trials("all", 5, 30, 30, 30));

        assertThat(verdicts(cell)).containsExactly(REGRESSED, UNCHANGED, UNCHANGED);
        assertThat(cell.p99Ratio()).isEqualTo(1.5);
        assertThat(cell.ratioLow()).isBetween(1.1, 1.5);
        assertThat(cell.explanation()).contains("p99 rose from 20 ms to 30 ms", "waited longer for the same work");
        assertThat(against20Ms(trials("all", 5, 22.4, 22.4, 22.4)).verdict()).isEqualTo(INCONCLUSIVE);
        assertThat(against20Ms(trials("all", 5, 10, 10, 10)).verdict()).isEqualTo(IMPROVED);
    }

    @Test
    void slowerCodeAndANoisyMachineReadDifferently() {
        CellVerdict slower = against20Ms(trials("all", 6, 20, 20, 20));
        CellVerdict noisy = against20Ms(trials("all", 5, 20, 90, 21));

        assertThat(slower.verdict()).isEqualTo(REGRESSED);
        assertThat(slower.explanation()).contains("CPU per request rose", "the code gets slower");
        assertThat(noisy.verdict()).isEqualTo(INCONCLUSIVE);
        assertThat(noisy.explanation()).contains("may be a noisy machine");
    }

    @Test
    void errorsAloneMakeARegressionEvenBesideAnImprovement() {
        List<SyntheticTrial> failing = trials("all", 3, 20, 20, 20);
        failing.forEach(trial -> trial.ok(4500, 20).failed(40, "status 500"));
        CellVerdict cell = against20Ms(failing);

        assertThat(verdicts(cell)).containsExactly(UNCHANGED, IMPROVED, REGRESSED);
        assertThat(cell.verdict()).isEqualTo(REGRESSED);
    }

    @Test
    void twoP99sAtTheTimeoutAreNotCalledEqual() {
        List<SyntheticTrial> hanging = steady("all");
        hanging.forEach(trial -> trial.timedOut(50));
        CellVerdict cell = compare(hanging, hanging).cells().get(0);

        assertThat(cell.figures().get(0).verdict()).isEqualTo(INCONCLUSIVE);
        assertThat(cell.p99Ratio()).isNull();
        assertThat(verdicts(against20Ms(hanging)).get(0)).isEqualTo(REGRESSED);
    }

    @Test
    void moreCellsWidenEachCellsInterval() {
        Function<Integer, Double> lowerBound = cells -> {
            List<String> ids =
                    IntStream.range(0, cells).mapToObj(i -> "threads=" + i).toList();
            return compare(
                            steady(ids.toArray(String[]::new)),
                            ids.stream()
                                    .flatMap(id -> trials(id, 5, 24, 25, 26).stream())
                                    .toList())
                    .cells()
                    .get(0)
                    .ratioLow();
        };

        assertThat(lowerBound.apply(10)).isLessThan(lowerBound.apply(1));
    }

    @Test
    void narrowingAnAxisKeepsItsCellsMatched() {
        List<SyntheticTrial> narrowed = steady("all");
        narrowed.forEach(trial -> trial.setting("limits.cpus", "1").setting("target.burn", "6ms"));
        Comparison comparison = compare(steady("cpus=0.5", "cpus=1"), narrowed);

        assertThat(comparison.cells()).extracting(CellVerdict::id).containsExactly("all");
        assertThat(comparison.onlyInBase()).containsExactly("cpus=0.5");
        assertThat(comparison.differences()).containsExactly("target.burn: 5ms → 6ms");
    }

    @Test
    void anotherMachineIsNamed() {
        Comparison comparison = RunComparator.between(
                SyntheticRun.of(steady("all")).build(),
                SyntheticRun.of(steady("all", "cpus=2"))
                        .environment("cpu_model", "Other")
                        .build(),
                0.1);

        assertThat(comparison.differences()).containsExactly("cpu_model: Example CPU → Other");
        assertThat(comparison.findings()).anyMatch(finding -> finding.contains("different kinds of machine"));
        assertThat(comparison.onlyInNew()).containsExactly("cpus=2");
    }

    @Test
    void aTargetThatLeftACoreToTheDriverHadAnotherMachine() {
        Comparison comparison = RunComparator.between(
                SyntheticRun.of(steady("all")).build(),
                SyntheticRun.of(steady("all")).environment("target_cpus", "0-2").build(),
                0.1);

        assertThat(comparison.findings()).anyMatch(finding -> finding.contains("different kinds of machine"));
    }

    @Test
    void aPlansBaselinePairsTrialsSoThatADriftingMachineCancels() {
        List<SyntheticTrial> trials = new ArrayList<>();
        for (int repetition = 0; repetition < 3; repetition++) {
            double machine = 1 + 0.3 * repetition;
            for (String cpus : List.of("1", "2")) {
                trials.add(SyntheticTrial.of("image=old,cpus=" + cpus)
                        .repetition(repetition)
                        .ok(500, 20)
                        .cpuPerRequestMs(5 * machine));
                trials.add(SyntheticTrial.of("image=new,cpus=" + cpus)
                        .repetition(repetition)
                        .ok(500, 20)
                        .cpuPerRequestMs((cpus.equals("1") ? 6 : 5) * machine));
            }
        }
        Comparison comparison = RunSummarizer.of(
                        SyntheticRun.of(trials).baseline("target.image", "old").build())
                .comparison();

        assertThat(comparison.cells())
                .extracting(cell -> cell.id() + " " + cell.verdict().word())
                .containsExactly("image=new,cpus=1 regressed", "image=new,cpus=2 unchanged");
    }

    @ParameterizedTest
    @CsvSource({"false, REGRESSED", "true, IMPROVED"})
    void aLabIsJudgedByItsHeadlineInItsOwnDirection(boolean higherIsBetter, Comparison.Verdict verdict) {
        CellVerdict cell = compare(
                        SyntheticTrial.labs("all", higherIsBetter, 2.0, 2.1, 1.9),
                        SyntheticTrial.labs("all", higherIsBetter, 3.0, 3.1, 2.9))
                .cells()
                .get(0);

        assertThat(cell.verdict()).isEqualTo(verdict);
        assertThat(cell.explanation()).contains("round_trip_us rose from 2 to 3");
    }
}

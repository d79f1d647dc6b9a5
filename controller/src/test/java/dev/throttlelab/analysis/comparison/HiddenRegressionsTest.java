package dev.throttlelab.analysis.comparison;

import static dev.throttlelab.analysis.comparison.Comparison.Verdict.INCONCLUSIVE;
import static dev.throttlelab.analysis.comparison.Comparison.Verdict.REGRESSED;
import static dev.throttlelab.analysis.comparison.Comparison.Verdict.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.store.result.StoredRun;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Regressions that a mean over trials, or a figure over all requests, would hide. */
class HiddenRegressionsTest {
    private static StoredRun run(BiConsumer<SyntheticTrial, Integer> fill) {
        List<SyntheticTrial> trials = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            trials.add(SyntheticTrial.of("all").timeoutMs(10_000).repetition(i));
            fill.accept(trials.get(i), i);
        }
        return SyntheticRun.of(trials).build();
    }

    private static CellVerdict compare(StoredRun base, StoredRun candidate) {
        return RunComparator.between(base, candidate, 0.1).cells().get(0);
    }

    private static StoredRun tails(double... factors) {
        return run((trial, i) -> trial.ok(480, 10).ok(20, 20 * factors[i]));
    }

    private static StoredRun withExport(Consumer<SyntheticTrial> export) {
        return run((trial, i) -> export.accept(trial.named("items").ok(498, 20).named("export")));
    }

    @ParameterizedTest
    @CsvSource({"1, 100, 100", "2, 3, 20"})
    void aTailThatIsFarWorseInMostTrialsIsAnIntermittentRegression(double first, double second, double third) {
        CellVerdict cell = compare(tails(1, 1.05, 0.95), tails(first, second, third));

        assertThat(cell.verdict()).isEqualTo(REGRESSED);
        assertThat(cell.explanation()).contains("intermittent").doesNotContain("noisy machine");
    }

    @Test
    void aBaseThatHasSuchTrialsTooIsNotRegressedFrom() {
        assertThat(compare(tails(1, 100, 1), tails(1, 100, 100)).verdict()).isEqualTo(INCONCLUSIVE);
    }

    @Test
    void errorsCpuAndALabsFigureCanBeIntermittentToo() {
        StoredRun base = run((trial, i) -> trial.ok(5000, 20));
        StoredRun failing = run((trial, i) -> trial.ok(5000, 20).failed(i == 0 ? 0 : 45, "status 500"));
        StoredRun spinning = run((trial, i) -> trial.ok(5000, 20).cpuPerRequestMs(i == 0 ? 5 : 15));
        CellVerdict lab = compare(
                SyntheticRun.of(SyntheticTrial.labs("all", true, 100, 101, 99)).build(),
                SyntheticRun.of(SyntheticTrial.labs("all", true, 100, 10, 10)).build());

        assertThat(List.of(compare(base, failing), compare(base, spinning), lab))
                .allMatch(cell ->
                        cell.verdict() == REGRESSED && cell.explanation().contains("intermittent"));
    }

    @Test
    void aRareRequestThatGetsSlowIsNamed() {
        CellVerdict cell = compare(withExport(trial -> trial.ok(2, 20)), withExport(trial -> trial.ok(2, 2000)));

        assertThat(cell.verdict()).isEqualTo(REGRESSED);
        assertThat(cell.explanation()).contains("p50 of export rose from 20 ms to 2,000 ms");
    }

    @Test
    void aRareRequestThatAlwaysFailsIsNamed() {
        CellVerdict cell =
                compare(withExport(trial -> trial.ok(2, 20)), withExport(trial -> trial.failed(2, "status 500")));

        assertThat(cell.verdict()).isEqualTo(REGRESSED);
        assertThat(cell.explanation()).contains("the error rate of export rose from 0% to 100%");
    }

    @Test
    void aRareRequestWithTooFewSamplesDoesNotHoldBackTheVerdict() {
        CellVerdict cell = compare(withExport(trial -> trial.ok(2, 20)), withExport(trial -> trial.ok(2, 21)));

        assertThat(cell.verdict()).isEqualTo(UNCHANGED);
        assertThat(cell.explanation()).contains("rests on", "too noisy to judge", "p50 of export");
    }

    @Test
    void aSlowerMedianUnderTheSameTailIsARegression() {
        assertThat(compare(tails(5, 5, 5), run((trial, i) -> trial.ok(480, 30).ok(20, 100)))
                        .explanation())
                .contains("p50 rose from 10 ms to 30 ms");
    }

    @Test
    void anImprovementBesideAnUndecidedFigureIsInconclusive() {
        StoredRun cheaper =
                run((trial, i) -> trial.ok(480, 10).ok(20, 16 + 6 * i).cpuPerRequestMs(3));

        assertThat(compare(tails(1, 1, 1), cheaper).verdict()).isEqualTo(INCONCLUSIVE);
    }
}

package dev.throttlelab.analysis.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.throttlelab.analysis.SyntheticHistory;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryBuilderTest {
    private static History noisy(int nights, IntToDoubleFunction level) {
        Random luck = new Random(1);
        return SyntheticHistory.history(
                nights, 1, (night, cell) -> level.applyAsDouble(night) * (1 + 0.03 * luck.nextGaussian()));
    }

    @Test
    void aStepIsMarkedAtItsRunWithItsLabels() {
        History history = noisy(30, night -> night < 18 ? 100 : 130);

        assertThat(SyntheticHistory.shifts(history, 0)).singleElement().satisfies(shift -> {
            assertThat(shift.run()).isEqualTo(18);
            assertThat(shift.after() / shift.before()).isCloseTo(1.3, within(0.05));
        });
        assertThat(history.findings()).singleElement().asString().contains("p99 rose", "at night-18 (commit=c18)");
    }

    @Test
    void aStepHiddenByOneNoisyBaselineIsStillFound() {
        History history = noisy(30, night -> night == 17 ? 220 : night < 18 ? 100 : 130);

        assertThat(SyntheticHistory.shifts(history, 0))
                .singleElement()
                .satisfies(shift -> assertThat(shift.run()).isBetween(17, 18));
    }

    @Test
    void aDriftThatNoTwoNightsShowIsFound() {
        History history = noisy(90, night -> 100 * Math.pow(1.007, Math.max(0, night - 30)));

        assertThat(SyntheticHistory.shifts(history, 0)).singleElement().satisfies(shift -> {
            assertThat(shift.drift()).isTrue();
            assertThat(shift.run()).isBetween(20, 45);
        });
    }

    @Test
    void aRegressionAndItsFixAreTwoShifts() {
        assertThat(SyntheticHistory.shifts(noisy(40, night -> night >= 10 && night < 20 ? 150 : 100), 0))
                .extracting(History.Shift::run)
                .containsExactly(10, 20);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 12, 28})
    void twoBadNightsAreNotAShift(int first) {
        assertThat(noisy(30, night -> night == first || night == first + 1 ? 300 : 100)
                        .findings())
                .containsExactly("No lasting shift was found.");
    }

    @Test
    void aLargeStepInAShortHistoryIsNotPutDownToWander() {
        double[] p99 = {100, 102, 104, 103, 101, 99, 97, 150, 153, 156, 154, 151, 148, 146};

        assertThat(SyntheticHistory.shifts(SyntheticHistory.history(p99.length, 1, (night, cell) -> p99[night]), 0))
                .extracting(History.Shift::run)
                .containsExactly(7);
    }

    @Test
    void aStepBelowTheThresholdIsNotMarked() {
        assertThat(SyntheticHistory.shifts(noisy(200, night -> night < 100 ? 100 : 105), 0))
                .isEmpty();
    }

    @Test
    void tooFewRunsAreNotCalledSteady() {
        assertThat(noisy(5, night -> 100).findings()).singleElement().asString().startsWith("Too few runs");
    }
}

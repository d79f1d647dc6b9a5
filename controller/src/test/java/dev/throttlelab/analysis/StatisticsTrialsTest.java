package dev.throttlelab.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Few rounds, so the bounds allow for their luck; {@code bench/statistics} gives the figures themselves. */
class StatisticsTrialsTest {
    @ParameterizedTest
    @CsvSource({
        "0.3, 10000, 3, false, 0.2",
        "0.65, 10000, 3, false, 0.7",
        "0.85, 10000, 1, false, 1.6",
        "0.85, 10000, 3, false, 2.5",
        "0.85, 5400, 3, true, 2",
        "0.92, 5400, 3, false, 4"
    })
    void intervalsHoldTheTrueP99(double load, int requests, int trials, boolean freshStarts, double widest) {
        StatisticsTrials.Coverage coverage = StatisticsTrials.coverage(
                load, new StatisticsTrials.Sampling(6, requests, trials, trials > 1 ? 0.02 : 0, freshStarts), 60);
        assertThat(coverage.share()).isGreaterThanOrEqualTo(0.9);
        assertThat(coverage.width())
                .as("an interval that says nothing would cover too")
                .isLessThan(widest);
    }

    @Test
    void identicalRunsRaiseAtMostOneAlarmInTwenty() {
        assertThat(StatisticsTrials.alarms(1, 0, 0.03, 60).any()).isLessThanOrEqualTo(0.05);
    }

    @Test
    void aBurnAFifthLongerIsCaughtNineTimesInTen() {
        assertThat(StatisticsTrials.alarms(1, 0.2, 0.02, 40).any()).isGreaterThanOrEqualTo(0.9);
    }

    @Test
    void aMachineThatWandersFromNightToNightIsSeldomMarked() {
        assertThat(StatisticsTrials.marksOfWander(0.06, 0.7, 40)).isLessThanOrEqualTo(0.2);
    }

    @Test
    void noiseAloneIsSeldomMarkedAndAStepInItIs() {
        assertThat(StatisticsTrials.marks(0, 0.1, 60).elsewhere()).isLessThanOrEqualTo(0.05);
        assertThat(StatisticsTrials.marks(0.5, 0.1, 30).atStep()).isGreaterThanOrEqualTo(0.9);
    }
}

package dev.throttlelab.run.trial;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import org.junit.jupiter.api.Test;

class WarmupPaceTest {
    private static WarmupRound round(long failures, double medianMs, double costMs, double memoryShare) {
        long ok = 1000 - failures;
        return new WarmupRound(1_000_000_000, ok, failures, medianMs, (long) (ok * costMs * 1e6), 0, 0, memoryShare);
    }

    /** The rates of twelve fast rounds, for a plan of 100 a second. */
    private static List<Double> rates(DoubleFunction<WarmupRound> target) {
        WarmupPace pace = new WarmupPace(100, 1, 1, target.apply(100));
        List<Double> rates = new ArrayList<>();
        while (rates.size() < 12) {
            rates.add(pace.rate());
            pace.adjust(pace.rate(), target.apply(pace.rate()));
        }
        return rates;
    }

    @Test
    void theRateDoublesUpToItsBound() {
        assertThat(rates(rate -> round(0, 2, 1, 0))).startsWith(200.0, 400.0, 800.0, 1600.0, 2000.0, 2000.0);
    }

    @Test
    void itStaysNearTheRateAtWhichLatencyRises() {
        assertThat(rates(rate -> round(0, rate > 700 ? 200 : 2, 1, 0)).subList(3, 12))
                .allSatisfy(rate -> assertThat(rate).isBetween(490.0, 875.0));
    }

    @Test
    void aColdTargetThatIsSlowAtEveryRateIsNotCrowded() {
        DoubleFunction<WarmupRound> cold = rate -> {
            long waiting = rate > 300 || rate == 100 ? 8_000_000_000L : 1_000_000_000;
            return new WarmupRound(1_000_000_000, 1000, 0, 30, 1_000_000_000, 0, waiting, 0);
        };

        assertThat(rates(cold)).startsWith(200.0, 400.0, 280.0).allMatch(rate -> rate <= 400);
    }

    @Test
    void itAsksForNoMoreThanItsRequestsInFlightCanCarry() {
        assertThat(rates(rate -> round(0, 50, 1, 0))).containsOnly(200.0, 320.0);
        assertThat(rates(rate -> round(0, 200, 1, 0))).containsOnly(100.0);
    }

    @Test
    void aRateThatBroughtErrorsIsNotTriedAgain() {
        assertThat(rates(rate -> round(rate > 500 ? 50 : 0, 2, 1, 0)))
                .startsWith(200.0, 400.0, 800.0)
                .containsOnlyOnce(800.0)
                .containsOnly(200.0, 400.0, 800.0);
    }

    @Test
    void errorsThatThePlansRateHasTooDoNotHoldItBack() {
        assertThat(rates(rate -> round(50, 2, 1, 0))).endsWith(2000.0);
    }

    @Test
    void aTargetThatMostlyFailsGetsOnlyThePlansRate() {
        assertThat(rates(rate -> round(900, 2, 1, 0))).containsOnly(100.0);
    }

    @Test
    void itGivesWayWhenMemoryGrowsNearItsLimit() {
        assertThat(rates(rate -> round(0, 2, 1, rate > 300 ? 0.9 : 0.5)))
                .containsOnlyOnce(400.0)
                .containsOnly(200.0, 400.0);
        assertThat(rates(rate -> round(0, 2, 1, 0.9))).endsWith(2000.0);
    }

    @Test
    void newErrorsOrADoubledCostAreAfterEffects() {
        WarmupPace pace = new WarmupPace(100, 1, 1, round(0, 2, 1, 0));

        assertThat(pace.isStrained(round(0, 2, 1.8, 0))).isFalse();
        assertThat(pace.isStrained(round(0, 2, 2.5, 0))).isTrue();
        assertThat(pace.isStrained(round(30, 2, 1, 0))).isTrue();
    }
}

package dev.throttlelab.run.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.InlinePlans;
import java.time.Duration;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AutoWarmupTest {
    /** Spring Boot's CPU per request in ms, for each 10 s from a cold start at 100 requests a second. */
    private static final double[] SPRING = {
        9.75, 9.42, 9.3, 4.52, 3.05, 2.43, 2.26, 3.2, 2.59, 2.38, 2.25, 2.08, 2.01, 1.65, 1.65, 1.61, 1.75, 1.89, 1.71,
        1.57, 1.62, 1.86, 1.85, 1.84, 1.66, 1.76, 1.58, 1.55, 1.88, 1.79
    };

    private static WarmupRound round(long successes, long costNanos, long compilingNanos) {
        return new WarmupRound(5_000_000_000L, successes, 0, 1, costNanos, compilingNanos, 0, 0);
    }

    /** Both functions take the second at which a round of 500 requests starts. */
    private static long secondsToSettle(IntToDoubleFunction costMs, IntToDoubleFunction compilingMs) {
        AutoWarmup warmup = new AutoWarmup(Duration.ZERO, Duration.ofMinutes(5));
        for (int second = 0; warmup.needsAnotherRound(); second += 5) {
            warmup.add(round(500, (long) (500e6 * costMs.applyAsDouble(second)), (long)
                    (1e6 * compilingMs.applyAsDouble(second))));
        }
        return warmup.elapsed().toSeconds();
    }

    @Test
    void aTargetWithoutAJitIsWarmAfterFourRounds() {
        assertThat(secondsToSettle(second -> second == 0 ? 4 : 2, second -> 0)).isEqualTo(20);
    }

    @Test
    void itWaitsWhileTheCostFalls() {
        assertThat(secondsToSettle(second -> 2 + 8 * Math.exp(-second / 20.0), second -> 0))
                .isBetween(110L, 200L);
    }

    @Test
    void aBusyCompilerShowsThatAFlatCostIsOnlyAPlateau() {
        IntToDoubleFunction cost = second -> SPRING[second / 10];

        assertThat(secondsToSettle(cost, second -> 0)).isLessThan(40);
        assertThat(secondsToSettle(cost, second -> second < 130 ? 400 : 10)).isBetween(140L, 220L);
    }

    @Test
    void onceTheCompilersRestItDoesNotWaitForASecondQuietQuarter() {
        assertThat(secondsToSettle(second -> second < 120 ? 3 : 2, second -> second < 120 ? 900 : 0))
                .isBetween(145L, 160L);
    }

    @ParameterizedTest
    @CsvSource({"0, 20", "5, 20", "30, 60"})
    void fastRoundsGoOnForAMinuteWhileCompilersStillWorkALittle(long compilingMs, long seconds) {
        AutoWarmup warmup = new AutoWarmup(Duration.ZERO, Duration.ofMinutes(5));
        while (warmup.gainsFromFastRounds()) {
            warmup.add(round(500, 1_000_000_000, compilingMs * 1_000_000));
        }

        assertThat(warmup.elapsed()).hasSeconds(seconds);
        assertThat(warmup.warnings()).isEmpty();
    }

    @Test
    void theRealLimitStaysUntilEvenARareRequestIsLikelyToHaveComeToEachReplica() {
        String plan = """
                target: {image: shop, port: 80}
                load:
                  rate: 20
                  warmup: auto
                  requests: [{path: /, weight: 98}, {path: /report, weight: 2}]
                """;
        Load load = InlinePlans.read(plan).cells().get(0).load();

        assertThat(AutoWarmup.firstUses(load, 1)).isEqualTo(Duration.ofMillis(7500));
        assertThat(AutoWarmup.firstUses(load, 2)).isEqualTo(Duration.ofSeconds(15));
        assertThat(AutoWarmup.firstUses(load, 10)).isEqualTo(Duration.ofSeconds(30));
    }

    @Test
    void aTargetThatAnswersNothingDoesNotHoldTheTrialUp() {
        AutoWarmup warmup = new AutoWarmup(Duration.ZERO, Duration.ofMinutes(5));
        IntStream.range(0, 4).forEach(round -> warmup.add(round(0, 1_000_000, 0)));

        assertThat(warmup.needsAnotherRound()).isFalse();
        assertThat(warmup.warnings()).isEmpty();
    }

    @Test
    void theBoundEndsItWithAWarning() {
        AutoWarmup warmup = new AutoWarmup(Duration.ZERO, Duration.ofSeconds(60));
        while (warmup.needsAnotherRound()) {
            warmup.add(round(500, 1_000_000_000, 300_000_000));
        }

        assertThat(warmup.warnings().map(Diagnostic::message))
                .containsExactly("the target was still warming up after 60 s; raise load.max_warmup");
    }

    @Test
    void aSearchCanAskForMoreThanTheRuleNeeds() {
        AutoWarmup warmup = new AutoWarmup(Duration.ofSeconds(45), Duration.ofMinutes(5));
        while (warmup.needsAnotherRound()) {
            warmup.add(round(500, 1_000_000_000, 0));
        }

        assertThat(warmup.elapsed()).hasSeconds(45);
        assertThat(warmup.requests()).isEqualTo(4500);
    }

    @Test
    void roundsFitTheRateAndTheBound() {
        assertThat(Stream.of("rate: 100", "rate: 100, fast_warmup: false", "rate: 1", "rate: 1, max_warmup: 8s")
                        .map(load -> InlinePlans.read("{target: {burn: 1ms}, load: {warmup: auto, " + load + "}}"))
                        .map(plan -> AutoWarmup.roundLength(plan.cells().get(0).load())
                                .toSeconds()))
                .containsExactly(1L, 5L, 20L, 2L);
    }
}

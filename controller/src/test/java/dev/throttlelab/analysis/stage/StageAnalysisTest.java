package dev.throttlelab.analysis.stage;

import static dev.throttlelab.analysis.stage.ThrottlingOnset.Kind.BEGAN;
import static dev.throttlelab.analysis.stage.ThrottlingOnset.Kind.FROM_START;
import static dev.throttlelab.analysis.stage.ThrottlingOnset.Kind.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.load.Stage;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.ProbeResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

/** Onset and recovery on made-up seconds, each of which has ten periods. */
class StageAnalysisTest {
    private static final long SECOND = 1_000_000_000;
    private static final List<Stage> RAMP = List.of(new Stage(0, 600, 60 * SECOND));
    private static final List<Stage> SPIKE = List.of(hold(20, 10), hold(200, 2), hold(20, 10));

    @Test
    void straysOnARampAreNoOnset() {
        assertThat(onset(RAMP, second -> second == 5 || second == 27 ? 1 : second >= 30 ? 3 : 0))
                .isEqualTo(new ThrottlingOnset(BEGAN, 1, 305.0, 30_000.0));
        assertThat(onset(RAMP, second -> second % 7 == 0 ? 1 : 0).kind()).isEqualTo(NEVER);
    }

    @Test
    void aClusterOrAStrayBeforeASpikeIsNotBlamedOnTheLowerRate() {
        assertThat(onset(SPIKE, second -> second == 2 ? 3 : second == 9 ? 1 : second == 10 ? 10 : 0))
                .isEqualTo(new ThrottlingOnset(BEGAN, 2, 200.0, 10_000.0));
    }

    @Test
    void throttlingThatShowsJustAfterASpikeIsTheSpikes() {
        assertThat(onset(SPIKE, second -> second == 12 ? 4 : 0).rate()).isEqualTo(200);
    }

    @Test
    void throttlingAtTheFirstRateWasThereFromTheStart() {
        assertThat(onset(SPIKE, second -> second > 1 ? 2 : 0).kind()).isEqualTo(FROM_START);
        assertThat(onset(RAMP, second -> 5).kind()).isEqualTo(FROM_START);
    }

    @Test
    void recoveryEndsWhenLatencyStaysNormal() {
        assertThat(recoveries(SPIKE, second -> second >= 10 && second < 16 && second != 14 ? 500 : 10))
                .containsExactly(new SpikeRecovery(2, 200, 4000.0, 10_000));
        assertThat(recoveries(SPIKE, second -> second == 11 || second == 18 ? 500 : 10))
                .containsExactly(new SpikeRecovery(2, 200, 0.0, 10_000));
        assertThat(recoveries(SPIKE, second -> second >= 10 ? 500 : 10))
                .containsExactly(new SpikeRecovery(2, 200, null, 10_000));
    }

    @Test
    void eachSpikeCountsFromWhereItsRateHasFallenBack() {
        List<Stage> stages = List.of(
                hold(20, 5),
                new Stage(20, 100, 2 * SECOND),
                new Stage(100, 20, 2 * SECOND),
                hold(20, 5),
                hold(80, 1),
                hold(40, 3),
                hold(20, 3));

        assertThat(recoveries(
                        stages, second -> (second >= 6 && second < 10) || (second >= 14 && second < 19) ? 500 : 10))
                .containsExactly(new SpikeRecovery(2, 100, 1000.0, 5000), new SpikeRecovery(5, 80, 4000.0, 6000));
    }

    @Test
    void aRampOrAStepDownIsNoSpike() {
        assertThat(recoveries(RAMP, second -> 10)).isEmpty();
        assertThat(recoveries(List.of(hold(200, 5), hold(20, 5)), second -> 10)).isEmpty();
    }

    @Test
    void withNoRequestAfterASpikeRecoveryEndsWithTheThrottling() {
        List<Stage> stages = List.of(hold(20, 5), hold(200, 1), hold(0, 6));

        assertThat(SpikeRecovery.allOf(
                        stages, slices(stages, second -> second >= 5 && second < 9 ? 10 : 0, second -> 10)))
                .containsExactly(new SpikeRecovery(2, 200, 3000.0, 6000));
    }

    private static Stage hold(double rate, int seconds) {
        return new Stage(rate, rate, seconds * SECOND);
    }

    private static ThrottlingOnset onset(List<Stage> stages, IntUnaryOperator throttled) {
        return ThrottlingOnset.of(stages, slices(stages, throttled, second -> 10));
    }

    private static List<SpikeRecovery> recoveries(List<Stage> stages, IntUnaryOperator latencyMs) {
        return SpikeRecovery.allOf(stages, slices(stages, second -> 0, latencyMs));
    }

    private static List<PooledSlice> slices(
            List<Stage> stages, IntUnaryOperator throttled, IntUnaryOperator latencyMs) {
        List<PooledSlice> slices = new ArrayList<>();
        for (int i = 0; i < stages.size(); i++) {
            for (long offset = 0; offset < stages.get(i).durationNanos(); offset += SECOND) {
                int second = slices.size();
                double rate = stages.get(i).rateAt(offset + SECOND / 2);
                Histogram ok = Histograms.empty();
                ok.recordValueWithCount(latencyMs.applyAsInt(second) * 1000L, (long) rate);
                slices.add(new PooledSlice(
                        i,
                        second * SECOND,
                        rate,
                        SECOND,
                        SECOND,
                        List.of(new DriverResult.Second((long) rate, (long) rate, Histograms.encode(ok))),
                        List.of(new ProbeResult.Second(0, 10L, (long) throttled.applyAsInt(second), 0L))));
            }
        }
        return slices;
    }
}

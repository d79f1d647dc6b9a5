package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.plan.Plan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GateSectionTest {
    private static final String VERSIONS = "target: {burn: [1ms, 2ms]}\n";
    private static final String BASELINE = "baseline: {burn: 1ms}\n";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{rate: 100, duration: 30s} | 1",
                "{rate: 3} | 7",
                "{rate: 100, arrivals: bursts, burst_size: 250} | 3"
            })
    void aSliceIsLongEnoughToHoldSomeRequests(String load, int seconds) {
        Plan plan = InlinePlans.read(VERSIONS + BASELINE + "gate: {}\nload: " + load);

        assertThat(plan.baseline()).isEqualTo(new Baseline("target.burn", "1ms", 0.05, new Gate(600_000)));
        assertThat(plan.cells().get(0).load().duration()).hasSeconds(seconds);
    }

    @Test
    void theChoiceOfCountersIsNoBaseline() {
        assertThatThrownBy(
                        () -> InlinePlans.read(
                                "target: {url: 'http://127.0.0.1:8080', container: [a, b]}\nload: {rate: 9}\nbaseline: {container: a}"))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining("only chooses whose counters are read");
    }

    @Test
    void aBaselineWithoutAGateTakesAThreshold() {
        assertThat(InlinePlans.read(VERSIONS + "load: {rate: 9}\nbaseline: {threshold: 3%, burn: 1ms}")
                        .baseline())
                .isEqualTo(new Baseline("target.burn", "1ms", 0.03, null));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{rate: 9} | {} | a gate needs a baseline",
                "{rate: 9} | {burn: 1ms, threshold: 3%} | move baseline.threshold",
                "{rate: 9, warmup: 2m} | {burn: 1ms} | warm-ups alone take 20m",
                "{stages: [{rate: 9, for: 9s}]} | {burn: 1ms} | lose the shape of load.stages"
            })
    void whatAGateCannotMeasureIsRefused(String load, String baseline, String reason) {
        assertThatThrownBy(() ->
                        InlinePlans.read(VERSIONS + "gate: {threshold: 2%}\nload: " + load + "\nbaseline: " + baseline))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(reason);
    }
}

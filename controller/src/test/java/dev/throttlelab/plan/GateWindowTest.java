package dev.throttlelab.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GateWindowTest {
    @ParameterizedTest
    @CsvSource({"90, false, 1", "90, true, 9", "600, true, 10", "3600, true, 48"})
    void aProfileLengthensAShortWindowAsFarAsTheBudgetAllows(int budgetSeconds, boolean profiled, int seconds) {
        assertThat(new Gate(1000L * budgetSeconds).window(100, 1, profiled)).isEqualTo(Duration.ofSeconds(seconds));
    }
}

package dev.throttlelab.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.diagnostic.TrialCode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumberFormatsTest {
    @ParameterizedTest
    @CsvSource({"0, 0%", "7.4e-11, <0.0001%", "1e-6, 0.0001%", "0.00074, 0.074%", "0.9999, 99.9%", "1, 100%"})
    void aShareIsNeverRoundedToNoneOrAllAndHasFewDigits(double share, String text) {
        assertThat(NumberFormats.percent(share)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({"1, 1 CPU", "1.0004, 1 CPU", "0.1, 0.1 CPUs", "11, 11 CPUs"})
    void oneCpuIsSingularInAMessage(double cpus, String text) {
        assertThat(TrialCode.PARENT_QUOTA.with(cpus).message())
                .contains(" " + text)
                .doesNotContain(text + "s");
    }
}

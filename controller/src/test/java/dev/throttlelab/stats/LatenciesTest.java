package dev.throttlelab.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.Histograms;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LatenciesTest {
    /** Two journeys succeeded, one of them in over a step's timeout of 1 ms, and three failed. */
    @ParameterizedTest
    @CsvSource({"499, 5", "500, 4", "1000, 4", "1799, 4", "1800, 0"})
    void failedJourneysAreAboveAnyLimitThatTheSlowestSuccessIsAbove(long limitMicros, long above) {
        Histogram ok = Histograms.empty();
        ok.recordValue(500);
        ok.recordValue(1800);

        assertThat(Latencies.decode(List.of(Histograms.encode(ok)), 5, 1_000_000)
                        .countAbove(limitMicros))
                .isEqualTo(above);
    }
}

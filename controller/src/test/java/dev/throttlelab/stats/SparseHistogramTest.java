package dev.throttlelab.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.throttlelab.api.protocol.Histograms;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HdrHistogram itself is the reference. */
class SparseHistogramTest {
    private final Random random = new Random(1);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 100, 20_000})
    void readsMergesAndWritesWhatTheLibraryDoes(int values) {
        List<String> texts = List.of(encoded(values), encoded(values / 2), encoded(values));
        Histogram expected = Histograms.merge(texts);
        List<Long> micros = new ArrayList<>();
        List<Long> cumulative = new ArrayList<>();
        expected.recordedValues().forEach(bucket -> {
            micros.add(bucket.getValueIteratedTo());
            cumulative.add(bucket.getTotalCountToThisValue());
        });

        SparseHistogram sparse = SparseHistogram.decode(texts);

        assertThat(Arrays.stream(sparse.micros).boxed().toList()).isEqualTo(micros);
        assertThat(Arrays.stream(sparse.cumulative).boxed().toList()).isEqualTo(cumulative);
        assertThat(Histograms.decode(sparse.encode())).isEqualTo(expected);
        expected.recordValueWithCount(2_000_000, 7);
        assertThat(Histograms.decode(sparse.plus(2_000_000, 7).encode())).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1, 2047, 2048, 2049, 4095, 4096, 10_007, 86_400_000_000L})
    void hasTheLibrarysBuckets(long micros) {
        assertThat(SparseHistogram.lowestEquivalent(micros))
                .isEqualTo(Histograms.empty().lowestEquivalentValue(micros));
    }

    @Test
    void refusesTextThatIsCutShortOrAltered() {
        byte[] whole = Base64.getDecoder().decode(encoded(50));
        for (int at = 0; at < whole.length; at++) {
            byte[] altered = whole.clone();
            altered[at] ^= 1;
            for (byte[] damaged : List.of(altered, Arrays.copyOf(whole, at))) {
                List<String> text = List.of(Base64.getEncoder().encodeToString(damaged));
                assertThatIllegalArgumentException().as("byte %d", at).isThrownBy(() -> SparseHistogram.decode(text));
            }
        }
    }

    private String encoded(int values) {
        Histogram histogram = Histograms.upTo(10_000_000);
        for (int i = 0; i < values; i++) {
            histogram.recordValueWithCount((long) Math.exp(25 * random.nextDouble()) - 1, 1L << random.nextInt(34));
        }
        return Histograms.encode(histogram);
    }
}

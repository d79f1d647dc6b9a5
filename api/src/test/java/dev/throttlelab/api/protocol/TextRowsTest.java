package dev.throttlelab.api.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextRowsTest {
    @Test
    void everyCellIsFoundAgainAfterCrossingTheNetwork() {
        List<List<String>> rows = IntStream.range(0, 500)
                .mapToObj(i -> List.of(i % 7 == 0 ? "" : "é\n" + i, i % 97 == 0 ? "x".repeat(i) : ""))
                .toList();
        TextRows packed = Protocol.read(Protocol.write(TextRows.of(rows.stream())), TextRows.class);

        assertThat(IntStream.range(0, packed.size()).mapToObj(i -> List.of(packed.cell(i, 0), packed.cell(i, 1))))
                .isEqualTo(rows);
        assertThat(packed.longestCell()).isEqualTo(485);
    }

    @Test
    void theLargestFileOfShortRowsReachesADriver() {
        byte[] json = Protocol.encode(
                TextRows.of(Stream.generate(() -> List.of("1234567")).limit(2 << 20)));

        assertThat(json.length).isLessThan(22 << 20);
        assertThat(Protocol.read(new ByteArrayInputStream(json), TextRows.class).size())
                .isEqualTo(2 << 20);
    }
}

package dev.throttlelab.api.cgroup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.protocol.Protocol;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CpuSetTest {
    @Property(seed = "1", tries = 200)
    void aSetSurvivesItsTextAndItsJson(@ForAll @Size(max = 60) Set<@IntRange(min = 0, max = 100) Integer> cpus) {
        CpuSet set = CpuSet.of(cpus);

        assertThat(CpuSet.parse(set + "\n").cpus()).isEqualTo(cpus);
        assertThat(Protocol.read(Protocol.write(set), CpuSet.class)).isEqualTo(set);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"010 | 10", "3, 1,2 | 1-3", "0-2,1-4,8 | 0-4,8", "5-5 | 5"})
    void itIsWrittenAsTheKernelWritesIt(String text, String canonical) {
        assertThat(CpuSet.parse(text)).hasToString(canonical);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1-", "-1", "0,,1", "0,", "3-1", "a", "0 1", "0-99999999999", "0x1"})
    void anythingElseIsRefusedByName(String text) {
        assertThatThrownBy(() -> CpuSet.parse(text))
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(text);
    }
}

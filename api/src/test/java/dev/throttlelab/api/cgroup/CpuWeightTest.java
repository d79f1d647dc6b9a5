package dev.throttlelab.api.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CpuWeightTest {
    @ParameterizedTest
    @CsvSource({"1, 2, 1", "100, 102, 17", "1000, 1024, 100", "256000, 262144, 10000"})
    void aRequestBecomesTheSharesAndTheWeightThatRuntimesGiveIt(long millicores, long shares, long weight) {
        assertThat(CpuWeight.shares(millicores)).isEqualTo(shares);
        assertThat(CpuWeight.weight(shares)).isEqualTo(weight);
    }

    @Test
    void anOlderRuntimesWeightStandsForTheRequestButTheDefaultDoesNot() {
        assertThat(CpuWeight.standsFor(39, 2, 1000)).isTrue();
        assertThat(CpuWeight.standsFor(100, 2, 250)).isFalse();
        assertThat(CpuWeight.standsFor(1024, 1, 250)).isFalse();
    }
}

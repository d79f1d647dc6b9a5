package dev.throttlelab.agent.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class AwakeCpusTest {
    private int ownIdle;
    private int othersIdle;

    @Test
    void spinsOnlyWhileAnotherCpuHalts() {
        int own = Libc.affinity().cpus().last();
        AwakeCpus awake =
                new AwakeCpus(List.of(own), () -> """
                cpu  9 0 9 %s 0 0 0 0
                cpu%s 9 0 9 %s 0 0 0 0
                cpu%s0 9 0 9 %s 0 0 0 0
                intr 1 2 3 4
                """.formatted(ownIdle + othersIdle, own, ownIdle, own, othersIdle));
        try (awake) {
            assertThat(awake.isSpinning()).isTrue();

            ownIdle++;
            awake.check();
            assertThat(awake.isSpinning()).isFalse();

            othersIdle++;
            awake.check();
            assertThat(awake.isSpinning()).isTrue();
            othersIdle++;
        }
        assertThat(awake.isSpinning()).isFalse();
    }
}

package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JitMonitorTest {
    @Test
    void noRoundStartsOnceTheTimeIsUp() {
        Duration longest = Duration.ofSeconds(1);
        List<Integer> rounds = new ArrayList<>();

        JitMonitor.repeatUntilQuiet(
                round -> {
                    rounds.add(round);
                    assertThatCode(() -> Thread.sleep(2 * longest.toMillis())).doesNotThrowAnyException();
                },
                longest);

        assertThat(rounds).containsExactly(0);
    }
}

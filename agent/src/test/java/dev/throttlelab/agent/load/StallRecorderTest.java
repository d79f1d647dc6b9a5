package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.Stall;
import org.junit.jupiter.api.Test;

class StallRecorderTest {
    private static final long MS = 1_000_000;

    @Test
    void aStallHasClearedWhenAsFewRequestsAreOpenAsBeforeIt() {
        StallRecorder recorder = new StallRecorder();
        recorder.woke(10 * MS, 11 * MS, 5);
        recorder.woke(20 * MS, 220 * MS, 25);
        recorder.woke(230 * MS, 230 * MS, 15);
        recorder.woke(300 * MS, 300 * MS, 5);
        recorder.woke(310 * MS, 310 * MS, 0);

        assertThat(recorder.stalls()).containsExactly(new Stall(20 * MS, 220 * MS, 300 * MS));
    }
}

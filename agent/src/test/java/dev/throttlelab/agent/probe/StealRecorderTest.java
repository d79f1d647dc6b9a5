package dev.throttlelab.agent.probe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.TimeSpan;
import org.junit.jupiter.api.Test;

class StealRecorderTest {
    private static final long MS = 1_000_000;

    @Test
    void aPauseIsALargeRiseOnOneOfTheTargetsOwnCpus() {
        StealRecorder recorder = new StealRecorder(CpuSet.parse("1"));
        recorder.sample(0, stat(118, 112));
        recorder.sample(500 * MS, stat(148, 113));
        recorder.sample(700 * MS, stat(148, 133));

        assertThat(recorder.pauses()).containsExactly(new TimeSpan(500 * MS, 700 * MS));
    }

    private static String stat(int first, int second) {
        return "cpu  21266 22166 8581 67017 1465 0 249 " + (first + second) + " 0 0\n"
                + "cpu0 10054 10311 4026 35773 133 0 75 " + first + " 0 0\n"
                + "cpu1 11211 11854 4554 31244 1331 0 173 " + second + " 0 0\nintr 1 2 3\n";
    }
}

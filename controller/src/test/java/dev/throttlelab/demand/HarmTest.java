package dev.throttlelab.demand;

import static org.assertj.core.api.Assertions.assertThat;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ten seconds under half a CPU. */
class HarmTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        // usage, throttled periods, throttled, frozen at least and at most, stalled share, wait
        "idle,                            5,   0,    0,    0,    0,      ,    20, not_throttled",
        "rare long freezes,            1000,   5,  250,  240,  260, 0.2,    260, harmful",
        "many short freezes,           4600,  60,  200,  100,  300, 0,      250, harmless",
        "a backlog of short freezes,   5000, 100,  500,  400,  600, 0,      500, harmful",
        "freezes of a parent,          1000,   0,  900,  880,  920, 0.4,    900, harmful",
        "a busy neighbour,             1000,   0,    0,    0,    0,      ,  900, contended",
        "waits for the quota alone,     500,  40,  300,  200,  300, 0,      320, harmless",
        "a quota and a neighbour,      1000,   5,  250,  240,  260, 0.2,   2000, harmful",
        "surveyed and long frozen,     3000,  40, 4000, 1800, 3000,      ,     , harmful",
        "surveyed with rare bursts,     300,   2,  160,   70,  150,      ,     , harmful",
        "surveyed with brief freezes,   300,   8,  160,   40,  150,      ,     , unknown",
        "surveyed and hardly frozen,   3000,   2,   10,    0,   10,      ,     , harmless",
        "surveyed and in between,      3000,  40,  300,    0,  300,      ,     , unknown",
    })
    void theVerdictGoesByMilliseconds(
            String name,
            double usageMs,
            long throttledPeriods,
            double throttledMs,
            double lowMs,
            double highMs,
            @Nullable Double stalledShare,
            @Nullable Double waitMs,
            String verdict) {
        Harm harm = new Harm(
                10_000, usageMs, 0.5, 100, throttledPeriods, throttledMs, lowMs, highMs, stalledShare, waitMs, 10);

        assertThat(harm.verdict().word()).as(name).isEqualTo(verdict);
    }
}

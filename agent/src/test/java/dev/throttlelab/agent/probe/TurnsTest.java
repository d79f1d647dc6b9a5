package dev.throttlelab.agent.probe;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TurnsTest {
    private static final int RARE = 99;

    private final Turns<Integer> turns = new Turns<>(4);

    @Test
    void groupsThatAreAlwaysThrottledShareThePlacesEvenly() {
        int[] sampled = new int[10];
        for (int second = 0; second < 800; second++) {
            IntStream.range(0, 10).forEach(turns::throttled);
            Set<Integer> chosen = turns.next();
            assertThat(chosen).hasSize(4);
            chosen.forEach(group -> sampled[group]++);
        }

        assertThat(IntStream.of(sampled))
                .allSatisfy(seconds -> assertThat(seconds).isBetween(300, 340));
    }

    @Test
    void aGroupKeepsItsPlaceBetweenRareBurstsAndLosesItOnceTheyEnd() {
        turns.throttled(RARE);

        for (int second = 0; second < Turns.REMEMBERED; second++) {
            assertThat(turns.next()).containsExactly(RARE);
        }
        assertThat(turns.next()).isEmpty();
    }

    @Test
    void rareBurstsAreCaughtAmongManyGroupsThatAreAlwaysThrottled() {
        Set<Integer> chosen = Set.of();
        int caught = 0;
        for (int second = 0; second < 600; second++) {
            IntStream.range(0, 20).forEach(turns::throttled);
            if (second % 50 == 0) {
                turns.throttled(RARE);
                caught += chosen.contains(RARE) ? 1 : 0;
            }
            chosen = turns.next();
        }

        assertThat(caught).as("of 12 bursts").isGreaterThanOrEqualTo(5);
    }

    @Test
    void groupsThatWereThrottledOnceOrEarlierSoonMakeWay() {
        IntStream.range(0, 3).forEach(turns::throttled);
        turns.suspect(3);
        assertThat(turns.next()).hasSize(4);

        turns.throttled(4);
        turns.throttled(5);
        assertThat(turns.next()).containsExactlyInAnyOrder(0, 1, 2, 4);
        IntStream.range(0, Turns.TURN).forEach(second -> turns.next());
        assertThat(turns.next()).contains(5);
    }
}

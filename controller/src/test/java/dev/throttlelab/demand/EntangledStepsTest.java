package dev.throttlelab.demand;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EntangledStepsTest {
    private static final int SEGMENTS = 300;

    @Test
    void stepsThatShareTheirSegmentsAreEntangledAndOneBeforeALongPauseIsNot() {
        double[] lengths = new double[SEGMENTS];
        Arrays.fill(lengths, 100);

        assertThat(EntangledSteps.among(
                        Map.of("cart", dueAfter(0), "pay", dueAfter(3), "receipt", dueAfter(3.2)), lengths))
                .containsExactlyInAnyOrder("pay", "receipt");
    }

    /** The same journeys' steps in each segment, when those fall due so many segments after they began. */
    private static double[] dueAfter(double segments) {
        double[] counts = new double[SEGMENTS];
        new Random(1).doubles(600, 0, SEGMENTS).forEach(began -> counts[(int) (began + segments) % SEGMENTS]++);
        return counts;
    }
}

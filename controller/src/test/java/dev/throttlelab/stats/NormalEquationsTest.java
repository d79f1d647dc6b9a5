package dev.throttlelab.stats;

import static dev.throttlelab.stats.NormalEquations.dot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NormalEquationsTest {
    private static double[] solve(double[][] rows, double[] totals) {
        return new NormalEquations(
                        rows, totals, Arrays.stream(totals).map(any -> 1).toArray())
                .solveNonNegative();
    }

    @Test
    void aCoefficientThatWasHeldAtZeroComesBack() {
        // The exact solution is (6, -3, -1). The first column alone would fit at 2.67, which is too little for the last
        // row.
        double[][] rows = {{1, 1, 0}, {1, 2, 0}, {1, 0, 1}};

        assertThat(solve(rows, new double[] {3, 0, 5})).containsExactly(new double[] {1.5, 0, 3.5}, within(1e-6));
    }

    @Test
    void noCoefficientCanBeMovedToABetterFit() {
        Random random = new Random(1);
        for (int trial = 0; trial < 300; trial++) {
            double[][] rows = new double[8][];
            Arrays.setAll(rows, row -> random.doubles(6).toArray());
            double[] totals = random.doubles(8).toArray();

            double[] values = solve(rows, totals);

            for (int column = 0; column < values.length; column++) {
                int at = column;
                double slope = IntStream.range(0, rows.length)
                        .mapToDouble(row -> rows[row][at] * (totals[row] - dot(values, rows[row])))
                        .sum();
                assertThat(values[at]).isNotNegative();
                assertThat(values[at] > 0 ? Math.abs(slope) : slope).isLessThan(1e-6);
            }
        }
    }
}

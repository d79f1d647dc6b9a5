package dev.throttlelab.stats;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The equations of a weighted least-squares fit, and their best solution with no negative coefficient. */
final class NormalEquations {
    /** Keeps the equations solvable when columns are collinear, which their inflation then shows. */
    private static final double RIDGE = 1e-9;

    /** A slope below this share of its equation's right-hand side is rounding error. */
    private static final double TOLERANCE = 1e-10;

    private final int columns;

    /** The last column is the right-hand side. */
    private final double[][] equations;

    NormalEquations(double[][] rows, double[] totals, double[] weights) {
        columns = rows[0].length;
        equations = new double[columns][columns + 1];
        for (int row = 0; row < rows.length; row++) {
            for (int i = 0; i < columns; i++) {
                double weighted = weights[row] * rows[row][i];
                for (int j = 0; j <= columns && weighted > 0; j++) {
                    equations[i][j] += weighted * (j < columns ? rows[row][j] : totals[row]);
                }
            }
        }
        IntStream.range(0, columns).forEach(i -> equations[i][i] *= 1 + RIDGE);
    }

    /**
     * Lawson and Hanson's method, started with every coefficient free. One that is held at zero is freed again if raising
     * it would improve the fit. Their bound on the rounds ends any cycle that rounding could cause.
     */
    double[] solveNonNegative() {
        boolean[] zero = new boolean[columns];
        double[] values = new double[columns];
        for (int round = 0; round < 3 * columns; round++) {
            descend(values, zero);
            int freed = -1;
            double steepest = 0;
            for (int i = 0; i < columns; i++) {
                double slope = equations[i][columns] - dot(values, equations[i]);
                if (zero[i] && slope > Math.max(steepest, TOLERANCE * equations[i][columns])) {
                    freed = i;
                    steepest = slope;
                }
            }
            if (freed < 0) {
                break;
            }
            zero[freed] = false;
        }
        return values;
    }

    /** Moves to the best fit of the free coefficients, and holds each one that reaches zero on the way. */
    private void descend(double[] values, boolean[] zero) {
        double step;
        do {
            double[][] solved = eliminate(zero);
            double[] aim = IntStream.range(0, columns)
                    .mapToDouble(i -> zero[i] ? 0 : solved[i][columns])
                    .toArray();
            double[] room = IntStream.range(0, columns)
                    .mapToDouble(i -> aim[i] < 0 ? values[i] / (values[i] - aim[i]) : 1)
                    .toArray();
            step = Arrays.stream(room).min().orElseThrow();
            for (int i = 0; i < columns; i++) {
                zero[i] |= aim[i] < 0 && room[i] == step;
                values[i] = zero[i] ? 0 : (1 - step) * values[i] + step * aim[i];
            }
        } while (step < 1);
    }

    double diagonal(int column) {
        return equations[column][column];
    }

    double[][] inverse() {
        return eliminate(new boolean[columns]);
    }

    /** Gauss-Jordan elimination, which leaves the inverse in place of the matrix and the solution in the last column. */
    private double[][] eliminate(boolean[] skipped) {
        double[][] result = Arrays.stream(equations).map(double[]::clone).toArray(double[][]::new);
        for (int pivot = 0; pivot < columns; pivot++) {
            if (skipped[pivot]) {
                continue;
            }
            double[] pivotRow = result[pivot];
            double divisor = pivotRow[pivot];
            pivotRow[pivot] = 1;
            Arrays.setAll(pivotRow, j -> pivotRow[j] / divisor);
            for (int i = 0; i < columns; i++) {
                if (i != pivot) {
                    double[] row = result[i];
                    double factor = row[pivot];
                    row[pivot] = 0;
                    Arrays.setAll(row, j -> row[j] - factor * pivotRow[j]);
                }
            }
        }
        return result;
    }

    /** Over the length of the first. */
    static double dot(double[] one, double[] other) {
        double sum = 0;
        for (int i = 0; i < one.length; i++) {
            sum += one[i] * other[i];
        }
        return sum;
    }
}

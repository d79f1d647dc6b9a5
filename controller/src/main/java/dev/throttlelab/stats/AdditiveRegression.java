package dev.throttlelab.stats;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fits totals as sums of non-negative amounts, each times a non-negative coefficient. It is least squares, weighted for
 * a variance that grows with the total. Rows are in order of time, and their errors may be correlated with their
 * neighbours': standard errors are cluster-robust over blocks of consecutive rows.
 */
public final class AdditiveRegression {
    private static final int REWEIGHTINGS = 3;
    private static final int BLOCKS = 30;

    /** Added to every expected total, as a share of their mean, so that a row in which nothing happens has a finite weight. */
    private static final double NOISE_FLOOR = 0.1;

    /** Keeps the equations solvable when columns are collinear, which their inflation then shows. */
    private static final double RIDGE = 1e-9;

    private final double[][] rows;
    private final double[] totals;
    private final int columns;
    private final double[] weights;

    /**
     * One coefficient.
     *
     * @param inflation how many times its variance is raised by its column's likeness to the others
     */
    public record Coefficient(double value, double standardError, double inflation) {}

    private AdditiveRegression(double[][] rows, double[] totals) {
        this.rows = rows;
        this.totals = totals;
        columns = rows[0].length;
        weights = new double[rows.length];
        Arrays.fill(weights, 1);
    }

    /** Needs more rows than columns, a positive total, and a positive amount somewhere in every column. */
    public static List<Coefficient> fit(double[][] rows, double[] totals) {
        return new AdditiveRegression(rows, totals).fit();
    }

    private List<Coefficient> fit() {
        double floor = NOISE_FLOOR * Arrays.stream(totals).average().orElseThrow();
        for (int i = 0; i < REWEIGHTINGS; i++) {
            double[] rough = solve(normalEquations());
            Arrays.setAll(weights, row -> 1 / (floor + dot(rows[row], rough)));
        }
        double[][] equations = normalEquations();
        double[] values = solve(equations);
        double[][] inverse = eliminate(equations, new boolean[columns]);
        double[][] scores = scoresByBlock(values);
        double correction = (double) scores.length / (scores.length - 1) * rows.length / (rows.length - columns);
        return IntStream.range(0, columns)
                .mapToObj(column -> new Coefficient(
                        values[column],
                        Math.sqrt(correction
                                * Arrays.stream(scores)
                                        .mapToDouble(score -> Math.pow(dot(score, inverse[column]), 2))
                                        .sum()),
                        equations[column][column] * inverse[column][column]))
                .toList();
    }

    /** The last column is the right-hand side. */
    private double[][] normalEquations() {
        double[][] equations = new double[columns][columns + 1];
        for (int row = 0; row < rows.length; row++) {
            for (int i = 0; i < columns; i++) {
                double weighted = weights[row] * rows[row][i];
                for (int j = 0; j <= columns && weighted > 0; j++) {
                    equations[i][j] += weighted * (j < columns ? rows[row][j] : totals[row]);
                }
            }
        }
        IntStream.range(0, columns).forEach(i -> equations[i][i] *= 1 + RIDGE);
        return equations;
    }

    /** A coefficient that comes out negative is held at zero, and the others are fitted again. */
    private double[] solve(double[][] equations) {
        boolean[] zero = new boolean[columns];
        while (true) {
            double[][] solved = eliminate(equations, zero);
            double[] values = IntStream.range(0, columns)
                    .mapToDouble(i -> zero[i] ? 0 : solved[i][columns])
                    .toArray();
            if (Arrays.stream(values).noneMatch(value -> value < 0)) {
                return values;
            }
            IntStream.range(0, columns).forEach(i -> zero[i] |= values[i] < 0);
        }
    }

    /** Gauss-Jordan elimination, which leaves the inverse in place of the matrix and the solution in the last column. */
    private double[][] eliminate(double[][] equations, boolean[] skipped) {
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

    private double[][] scoresByBlock(double[] values) {
        double[][] scores = new double[Math.min(BLOCKS, rows.length)][columns];
        for (int row = 0; row < rows.length; row++) {
            double residual = weights[row] * (totals[row] - dot(rows[row], values));
            double[] score = scores[(int) ((long) row * scores.length / rows.length)];
            for (int i = 0; i < columns; i++) {
                score[i] += residual * rows[row][i];
            }
        }
        return scores;
    }

    /** Over the length of the first. */
    private static double dot(double[] one, double[] other) {
        double sum = 0;
        for (int i = 0; i < one.length; i++) {
            sum += one[i] * other[i];
        }
        return sum;
    }
}

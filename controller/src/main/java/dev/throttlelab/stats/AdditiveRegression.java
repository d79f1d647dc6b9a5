package dev.throttlelab.stats;

import static dev.throttlelab.stats.NormalEquations.dot;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fits totals as sums of non-negative amounts, each times a non-negative coefficient. It is non-negative least squares, weighted for
 * a variance that grows with the total. Rows are in order of time, and their errors may be correlated with their
 * neighbours': standard errors are cluster-robust over blocks of consecutive rows.
 */
public final class AdditiveRegression {
    private static final int REWEIGHTINGS = 3;
    private static final int BLOCKS = 30;

    /** Added to every expected total, as a share of their mean, so that a row in which nothing happens has a finite weight. */
    private static final double NOISE_FLOOR = 0.1;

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
            double[] rough = new NormalEquations(rows, totals, weights).solveNonNegative();
            Arrays.setAll(weights, row -> 1 / (floor + dot(rows[row], rough)));
        }
        NormalEquations equations = new NormalEquations(rows, totals, weights);
        double[] values = equations.solveNonNegative();
        double[][] inverse = equations.inverse();
        double[][] scores = scoresByBlock(values);
        double correction = (double) scores.length / (scores.length - 1) * rows.length / (rows.length - columns);
        return IntStream.range(0, columns)
                .mapToObj(column -> new Coefficient(
                        values[column],
                        Math.sqrt(correction
                                * Arrays.stream(scores)
                                        .mapToDouble(score -> Math.pow(dot(score, inverse[column]), 2))
                                        .sum()),
                        equations.diagonal(column) * inverse[column][column]))
                .toList();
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
}

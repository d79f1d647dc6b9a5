package dev.throttlelab.analysis.profile;

import dev.throttlelab.stats.Moments;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.TDistribution;

/** How far the root of a cost rose from one version to the other, with its standard error. The unit is a start. */
record Rise(double roots, double error, int freedom) {
    /** The floor under the variance protects against starts that agree by chance about as much as this many more would. */
    private static final int PRIOR_FREEDOM = 8;

    /** Over {@code factor} times the base. Paired readings have their starts in the same order. */
    static Rise of(Version.Reading base, Version.Reading next, double factor, boolean paired) {
        double root = Math.sqrt(factor);
        double rise = Moments.mean(next.roots()) - root * Moments.mean(base.roots());
        int before = base.roots().length;
        int after = next.roots().length;
        if (paired) {
            double[] differences = IntStream.range(0, after)
                    .mapToDouble(i -> next.roots()[i] - root * base.roots()[i])
                    .toArray();
            double variance = variance(differences, factor * base.leastVariance() + next.leastVariance());
            return new Rise(rise, Math.sqrt(variance / after), after - 1 + PRIOR_FREEDOM);
        }
        double variance = factor * variance(base.roots(), base.leastVariance()) / before
                + variance(next.roots(), next.leastVariance()) / after;
        return new Rise(rise, Math.sqrt(variance), before + after - 2 + PRIOR_FREEDOM);
    }

    private static double variance(double[] values, double least) {
        return Math.max(least, Moments.sumOfSquares(values) / (values.length - 1));
    }

    double score() {
        return roots / error;
    }

    /** Whether noise gives such a rise with no more than this chance. */
    boolean isBeyond(double chance) {
        return roots > margin(chance);
    }

    double margin(double chance) {
        return error * TDistribution.of(freedom).inverseSurvivalProbability(chance);
    }
}

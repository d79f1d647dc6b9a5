package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.text.NumberFormats;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.apache.commons.statistics.distribution.TDistribution;
import org.jspecify.annotations.Nullable;

/**
 * One figure on both sides of a comparison, and how surely it moved. Harm is its movement in the worse direction: a
 * natural logarithm for a ratio, and otherwise a difference.
 */
public sealed interface Change {
    double base();

    double candidate();

    /** Whether chance could make this a regression; only such figures share the allowance of false alarms. */
    boolean canAlarm();

    /** The harm that is within the threshold. */
    double tolerance(double threshold);

    /** {@code chance} is the probability allowed for the true value to lie beyond each bound. */
    Outcome judge(double threshold, double chance);

    /**
     * A verdict and the bounds behind it.
     *
     * @param detectable the smallest change that would have been called a regression, in the terms of the bounds
     */
    record Outcome(
            Verdict verdict,
            boolean mayBeWorse,
            @Nullable Double low,
            @Nullable Double high,
            @Nullable Double detectable) {}

    /**
     * The variance of an estimate, and its degrees of freedom.
     *
     * @param floor a variance that is known without the trials, and holds however well they happen to agree
     */
    record Noise(double variance, int freedom, double floor) {
        double margin(double chance) {
            return Math.max(
                    Math.sqrt(variance) * TDistribution.of(freedom).inverseSurvivalProbability(chance),
                    Math.sqrt(floor) * NormalDistribution.of(0, 1).inverseSurvivalProbability(chance));
        }
    }

    /**
     * A figure judged by new over base.
     *
     * @param leastLog the lower of two estimates of the log ratio: from merged trials, and trial by trial. Negative infinity when the data sets no bound
     * @param mostLog the higher of them, or infinity
     */
    record Ratio(double base, double candidate, double leastLog, double mostLog, Noise noise, boolean higherIsBetter)
            implements Change {
        /** Keeps the bounds finite, since a missing one means that the figure is only a lower bound. */
        private static final double MAX_MARGIN = Math.log(1e30);

        @Override
        public boolean canAlarm() {
            return noise.variance() + noise.floor() > 0;
        }

        @Override
        public double tolerance(double threshold) {
            return Math.log1p(threshold);
        }

        @Override
        public Outcome judge(double threshold, double chance) {
            double margin = Math.min(MAX_MARGIN, noise.margin(chance));
            double low = Math.exp(leastLog - margin);
            double high = Math.exp(mostLog + margin);
            double limit = 1 + threshold;
            double worst = higherIsBetter ? 1 / low : high;
            double best = higherIsBetter ? 1 / high : low;
            double seen = higherIsBetter ? base / candidate : candidate / base;
            double detectable = Math.pow(limit * Math.exp(margin), higherIsBetter ? -1 : 1);
            return new Outcome(
                    verdict(best > limit, worst < 1 / limit, worst <= limit && seen >= 1 / limit),
                    worst > limit,
                    bound(low),
                    bound(high),
                    Double.isFinite(leastLog + mostLog) && Math.exp(2 * margin) <= Figure.WIDEST_INTERVAL
                            ? bound(detectable)
                            : null);
        }

        private static @Nullable Double bound(double ratio) {
            return ratio > 0 && Double.isFinite(ratio) ? NumberFormats.tidy(ratio) : null;
        }
    }

    /** The share of requests that did not succeed. It is often 0, so it is judged by its difference. */
    record ErrorRate(double base, double candidate, Noise noise) implements Change {
        /** A smaller change never matters, whatever its ratio. */
        public static final double LEAST = 0.001;

        @Override
        public boolean canAlarm() {
            return candidate > 0;
        }

        @Override
        public double tolerance(double threshold) {
            return Math.max(LEAST, threshold * base);
        }

        @Override
        public Outcome judge(double threshold, double chance) {
            double matters = tolerance(threshold);
            double margin = noise.margin(chance);
            double low = candidate - base - margin;
            double high = candidate - base + margin;
            return new Outcome(
                    verdict(low > matters, high < -matters, high <= matters && candidate - base >= -matters),
                    high > matters,
                    NumberFormats.tidy(low),
                    NumberFormats.tidy(high),
                    NumberFormats.tidy(matters + margin));
        }
    }

    /** A lab's figure that has no ratio because it reaches 0. It moved if each side's trials agree with each other. */
    record Exact(double base, double candidate, boolean steady, boolean higherIsBetter) implements Change {
        @Override
        public boolean canAlarm() {
            return false;
        }

        @Override
        public double tolerance(double threshold) {
            return 0;
        }

        @Override
        public Outcome judge(double threshold, double chance) {
            double worse = higherIsBetter ? base - candidate : candidate - base;
            return new Outcome(verdict(steady && worse > 0, steady && worse < 0, steady), !steady, null, null, null);
        }
    }

    private static Verdict verdict(boolean regressed, boolean improved, boolean unchanged) {
        if (regressed || improved) {
            return regressed ? Verdict.REGRESSED : Verdict.IMPROVED;
        }
        return unchanged ? Verdict.UNCHANGED : Verdict.INCONCLUSIVE;
    }
}

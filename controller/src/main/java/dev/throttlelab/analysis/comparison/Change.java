package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.text.NumberFormats;
import org.apache.commons.statistics.distribution.TDistribution;

/** One figure on both sides of a comparison, and how surely it moved. */
public sealed interface Change {
    /**
     * The spread between trials has a floor: the usual spread of identical trials, and the spread within them. That
     * protects against a few trials that agree by chance about as much as this many more degrees of freedom would.
     */
    int PRIOR_FREEDOM = 4;

    /** Whether chance could make this a regression; only such figures share the run's allowance of false alarms. */
    boolean canAlarm();

    /** {@code chance} is the probability allowed for the true value to lie beyond each bound. */
    Figure judge(double threshold, double chance);

    /** The variance of an estimate, and the degrees of freedom that the trials gave for it. */
    record Noise(double variance, int freedom) {
        double margin(double chance) {
            return Math.sqrt(variance)
                    * TDistribution.of(freedom + PRIOR_FREEDOM).inverseSurvivalProbability(chance);
        }
    }

    /**
     * A figure judged by new over base. Logarithms are natural.
     *
     * @param leastLog the lower of two estimates of the log ratio: from merged trials, and trial by trial. Negative infinity when the data sets no bound
     * @param mostLog the higher of them, or infinity
     */
    record Ratio(
            String name,
            double base,
            double candidate,
            double leastLog,
            double mostLog,
            Noise noise,
            boolean higherIsBetter)
            implements Change {
        @Override
        public boolean canAlarm() {
            return noise.variance() > 0;
        }

        @Override
        public Figure judge(double threshold, double chance) {
            double margin = noise.margin(chance);
            double low = Math.exp(leastLog - margin);
            double high = Math.exp(mostLog + margin);
            double limit = 1 + threshold;
            double worst = higherIsBetter ? 1 / low : high;
            double best = higherIsBetter ? 1 / high : low;
            double seen = higherIsBetter ? base / candidate : candidate / base;
            return new Figure(
                    name,
                    verdict(best > limit, worst < 1 / limit, worst <= limit && seen >= 1 / limit),
                    base,
                    candidate,
                    low > 0 && Double.isFinite(low) ? NumberFormats.tidy(low) : null,
                    high > 0 && Double.isFinite(high) ? NumberFormats.tidy(high) : null);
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
        public Figure judge(double threshold, double chance) {
            double matters = Math.max(LEAST, threshold * base);
            double low = candidate - base - noise.margin(chance);
            double high = candidate - base + noise.margin(chance);
            return new Figure(
                    Comparison.ERROR_RATE,
                    verdict(low > matters, high < -matters, high <= matters && candidate - base >= -matters),
                    NumberFormats.tidy(base),
                    NumberFormats.tidy(candidate),
                    NumberFormats.tidy(low),
                    NumberFormats.tidy(high));
        }
    }

    /** A lab's figure that has no ratio because it reaches 0. It moved if each side's trials agree with each other. */
    record Exact(String name, double base, double candidate, boolean steady, boolean higherIsBetter) implements Change {
        @Override
        public boolean canAlarm() {
            return false;
        }

        @Override
        public Figure judge(double threshold, double chance) {
            double worse = higherIsBetter ? base - candidate : candidate - base;
            return new Figure(
                    name, verdict(steady && worse > 0, steady && worse < 0, steady), base, candidate, null, null);
        }
    }

    private static Verdict verdict(boolean regressed, boolean improved, boolean unchanged) {
        if (regressed || improved) {
            return regressed ? Verdict.REGRESSED : Verdict.IMPROVED;
        }
        return unchanged ? Verdict.UNCHANGED : Verdict.INCONCLUSIVE;
    }
}

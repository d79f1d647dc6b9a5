package dev.throttlelab.stats;

import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.commons.statistics.distribution.BetaDistribution;

/** The Clopper–Pearson 95% interval of a share, such as that of the requests that failed. */
public record ShareInterval(double low, double high) {
    static final double ONE_SIDED_ALPHA = 0.025;

    /** Takes the number of independent draws that the sample is worth. */
    public static ShareInterval of(double share, double draws) {
        double some = draws * share;
        double others = draws * (1 - share);
        return new ShareInterval(
                share == 0 ? 0 : BetaDistribution.of(some, others + 1).inverseCumulativeProbability(ONE_SIDED_ALPHA),
                share == 1 ? 1 : BetaDistribution.of(some + 1, others).inverseSurvivalProbability(ONE_SIDED_ALPHA));
    }

    /** For events that come in clusters: the sample is worth less by as much as blocks of time, or trials, differ. */
    public static <T> ShareInterval over(List<List<T>> spansByTrial, ToLongFunction<T> some, ToLongFunction<T> all) {
        List<T> spans = spansByTrial.stream().flatMap(List::stream).toList();
        double count = (double) Aggregates.sumOf(spans, all);
        if (count == 0) {
            return new ShareInterval(0, 1);
        }
        double share = (double) Aggregates.sumOf(spans, some) / count;
        double variance = TimeBlocks.clusteredVariance(spansByTrial, some, all);
        return of(share, variance == 0 ? count : Math.min(count, share * (1 - share) / variance));
    }
}

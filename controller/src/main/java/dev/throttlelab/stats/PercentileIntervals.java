package dev.throttlelab.stats;

import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.commons.statistics.distribution.TDistribution;
import org.jspecify.annotations.Nullable;

/**
 * 95% intervals for percentiles: order statistics on an effective sample size. Slow requests come in clusters and
 * trials differ, so the share of requests beyond a percentile varies more than that of independent draws would. How
 * much more is measured between blocks of time and between trials, and the sample is taken as that much smaller.
 */
public final class PercentileIntervals {
    /** With fewer requests than this, p99 has no upper bound. */
    public static final int MIN_REQUESTS = 5_000;

    /** Above this share of the CPU allowed, a backlog can outlast a trial, and intervals are too narrow. */
    public static final double TRUSTED_LOAD = 0.65;

    private static final int BLOCKS = 20;
    private static final double ONE_SIDED_ALPHA = 0.025;

    /**
     * A sample that missed the rare long clusters understates both the percentile and the clustering. A wider tail
     * contains more clusters, so clustering is measured at this many times the tail's share too.
     */
    private static final int WIDER_TAIL = 5;

    private PercentileIntervals() {}

    /** Bounds in milliseconds, each null where the data cannot give it. */
    public record Interval(@Nullable Double lowMs, @Nullable Double highMs) {}

    /** How many requests an upper bound for this percentile, below 100, needs: as many beyond it as for p99. */
    public static long requestsNeeded(double percentile) {
        return Math.round(MIN_REQUESTS / (100 - percentile));
    }

    public static Interval of(Latencies all, List<List<Latencies>> secondsByTrial, double percentile) {
        return ofPart(all, List.of(), all, secondsByTrial, percentile);
    }

    /**
     * The interval for some of the requests, such as those of one name. They are not recorded by second, so they are taken to
     * cluster in time as much as the whole does, or as their own trials show if that is more.
     */
    public static Interval ofPart(
            Latencies part,
            List<Latencies> partByTrial,
            Latencies whole,
            List<List<Latencies>> secondsByTrial,
            double percentile) {
        if (part.count() == 0 || percentile >= 100) {
            return new Interval(part.count() == 0 ? null : part.percentileMs(100), null);
        }
        double beyond = 1 - percentile / 100;
        double inflation = Math.max(
                varianceInflation(whole, secondsByTrial, beyond),
                varianceInflation(whole, secondsByTrial, Math.min(0.5, WIDER_TAIL * beyond)));
        if (partByTrial.size() > 1) {
            List<List<Latencies>> trials = partByTrial.stream().map(List::of).toList();
            inflation = Math.max(inflation, betweenTrials(part, trials, beyond));
        }
        return orderStatistics(part, part.count() / inflation, percentile);
    }

    /**
     * The interval over a few fresh starts of a target, for all requests or a part of them. Unlike {@link #ofPart}, it
     * takes the spread between starts at the percentile alone, and widens that since so few starts leave it uncertain.
     */
    public static Interval acrossStarts(
            Latencies part, List<Latencies> partByStart, Latencies whole, List<Latencies> seconds, double percentile) {
        if (part.count() == 0 || percentile >= 100) {
            return of(part, List.of(), percentile);
        }
        double beyond = 1 - percentile / 100;
        double within = Math.max(
                varianceInflation(whole, List.of(seconds), beyond),
                varianceInflation(whole, List.of(seconds), Math.min(0.5, WIDER_TAIL * beyond)));
        double between = betweenTrials(part, partByStart.stream().map(List::of).toList(), beyond);
        return orderStatistics(part, part.count() / withStarts(within, between, partByStart.size()), percentile);
    }

    /** Adds to the variance inflation within starts what more there is between them, at Student's t for their number. */
    public static double withStarts(double within, double between, int starts) {
        double t = TDistribution.of(Math.max(1, starts - 1)).inverseSurvivalProbability(ONE_SIDED_ALPHA);
        return within + Math.max(0, between - within) * Math.pow(t / 1.96, 2);
    }

    private static double betweenTrials(Latencies all, List<List<Latencies>> trials, double beyond) {
        return TimeBlocks.shareVariance(trials, slowerThanTail(all, beyond)) / independentVariance(all, beyond);
    }

    private static ToLongFunction<Latencies> slowerThanTail(Latencies all, double beyond) {
        long limit = all.atRankMicros(Math.max(1, (long) Math.ceil((1 - beyond) * all.count())));
        return some -> some.countAbove(limit);
    }

    private static double independentVariance(Latencies all, double beyond) {
        return beyond * (1 - beyond) / all.count();
    }

    private static Interval orderStatistics(Latencies all, double effective, double percentile) {
        long count = all.count();
        double beyond = 1 - percentile / 100;
        ShareInterval share = ShareInterval.of(beyond, effective);
        long lowRank = count - (long) Math.ceil(share.high() * count);
        long highRank = count - (long) Math.floor(share.low() * count);
        return new Interval(
                lowRank < 1 ? null : all.atRankMs(lowRank),
                count < requestsNeeded(percentile) || highRank > all.okCount() ? null : all.atRankMs(highRank));
    }

    /** How many requests are worth one independent draw, for the share of them beyond a percentile. */
    private static double varianceInflation(Latencies all, List<List<Latencies>> secondsByTrial, double beyond) {
        List<Latencies> seconds = secondsByTrial.stream().flatMap(List::stream).toList();
        List<List<Latencies>> blocks = TimeBlocks.of(seconds, BLOCKS);
        double t = TDistribution.of(Math.max(1, blocks.size() - 1)).inverseSurvivalProbability(ONE_SIDED_ALPHA);
        ToLongFunction<Latencies> slower = slowerThanTail(all, beyond);
        double variance =
                Math.max(TimeBlocks.shareVariance(blocks, slower), TimeBlocks.shareVariance(secondsByTrial, slower));
        return Math.max(1, variance / independentVariance(all, beyond) * Math.pow(t / 1.96, 2));
    }
}

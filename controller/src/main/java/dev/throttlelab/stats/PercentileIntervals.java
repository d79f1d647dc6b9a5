package dev.throttlelab.stats;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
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

    /** Above this share of the CPU allowed, a backlog can outlast a trial, and intervals may be too narrow. */
    public static final double TRUSTED_LOAD = 0.9;

    /**
     * A sample that missed the rare long clusters understates both the percentile and the clustering. A wider tail
     * contains more clusters, so clustering is measured at this many times the tail's share too.
     */
    private static final int WIDER_TAIL = 5;

    /** A sample shows its tail only as far as this many independent draws lie beyond. */
    private static final int DRAWS_BEYOND = 3;

    /** A sample that missed the long backlogs also understates the tail's slope. This was chosen in simulation. */
    private static final double SLOPE_MARGIN = 2;

    private PercentileIntervals() {}

    /** Bounds in milliseconds, each null where the data cannot give it. */
    public record Interval(@Nullable Double lowMs, @Nullable Double highMs) {}

    /** How many requests an upper bound for this percentile, below 100, needs: as many beyond it as for p99. */
    public static long requestsNeeded(double percentile) {
        return Math.round(MIN_REQUESTS / (100 - percentile));
    }

    /**
     * The interval for all requests or a part of them, such as those of one name. A part is not recorded by second, so it is
     * taken to cluster in time as much as the whole does, or as its own trials show if that is more.
     */
    public static Interval ofPart(
            Latencies part,
            List<Latencies> partByTrial,
            Latencies whole,
            List<List<Latencies>> secondsByTrial,
            double percentile) {
        return interval(
                part,
                percentile,
                beyond ->
                        Math.max(clustering(whole, secondsByTrial, beyond), betweenTrials(part, partByTrial, beyond)));
    }

    /**
     * The interval over a few fresh starts of a target, for all requests or a part of them. Unlike {@link #ofPart}, it
     * takes the spread between starts at the percentile alone, and widens that since so few starts leave it uncertain.
     */
    public static Interval acrossStarts(
            Latencies part, List<Latencies> partByStart, Latencies whole, List<Latencies> seconds, double percentile) {
        return interval(
                part,
                percentile,
                beyond -> withStarts(
                        clustering(whole, List.of(seconds), beyond),
                        betweenTrials(part, partByStart, beyond),
                        partByStart.size()));
    }

    /** Adds to the variance inflation within starts what more there is between them, at Student's t for their number. */
    public static double withStarts(double within, double between, int starts) {
        return within + Math.max(0, between - within) * doubtFromFew(starts);
    }

    /** How much larger a variance must be taken, when it comes from only so many groups. */
    private static double doubtFromFew(int groups) {
        double t = TDistribution.of(Math.max(1, groups - 1)).inverseSurvivalProbability(ShareInterval.ONE_SIDED_ALPHA);
        return Math.pow(t / 1.96, 2);
    }

    private static double betweenTrials(Latencies all, List<Latencies> trials, double beyond) {
        return TimeBlocks.shareVariance(
                        trials.stream().mapToLong(slowerThanTail(all, beyond)).toArray(),
                        trials.stream().mapToLong(Latencies::count).toArray())
                / independentVariance(all, beyond);
    }

    private static ToLongFunction<Latencies> slowerThanTail(Latencies all, double beyond) {
        long limit = all.atRankMicros(Math.max(1, (long) Math.ceil((1 - beyond) * all.count())));
        return some -> some.countAbove(limit);
    }

    private static double independentVariance(Latencies all, double beyond) {
        return beyond * (1 - beyond) / all.count();
    }

    /** Takes how many requests are worth one independent draw, given the share of them beyond the percentile. */
    private static Interval interval(Latencies all, double percentile, DoubleUnaryOperator inflation) {
        long count = all.count();
        if (count == 0 || percentile >= 100) {
            return new Interval(count == 0 ? null : all.percentileMs(100), null);
        }
        double beyond = 1 - percentile / 100;
        double effective = count / inflation.applyAsDouble(beyond);
        ShareInterval share = ShareInterval.of(beyond, effective);
        long lowRank = count - (long) Math.ceil(share.high() * count);
        long highRank = count - (long) Math.floor(share.low() * count);
        return new Interval(
                lowRank < 1 ? null : all.atRankMs(lowRank),
                count < requestsNeeded(percentile) || highRank > all.okCount()
                        ? null
                        : Math.max(
                                all.atRankMs(highRank),
                                extendedMs(all, Math.min(beyond, DRAWS_BEYOND / effective), share.low())));
    }

    /**
     * The latency that a {@code wanted} share exceeds, or 0 if the sample shows it. Where slow requests came in a few
     * backlogs, even the slowest of them may be under the true percentile. A queue's tail is exponential, so it is
     * extended from the body of the sample through the {@code shown} share.
     */
    private static double extendedMs(Latencies all, double shown, double wanted) {
        if (wanted >= shown) {
            return 0;
        }
        double body = (1 + shown) / 2;
        double shownMs = all.percentileMs(100 * (1 - shown));
        double slope = (shownMs - all.percentileMs(100 * (1 - body))) / Math.log(body / shown);
        return BigDecimal.valueOf(
                        shownMs + SLOPE_MARGIN * slope * Math.log(shown / Math.max(wanted, Double.MIN_NORMAL)))
                .round(new MathContext(4))
                .doubleValue();
    }

    /** The variance inflation that blocks of time, or trials, show. */
    private static double clustering(Latencies all, List<List<Latencies>> secondsByTrial, double beyond) {
        double doubt = doubtFromFew((int) Math.min(TimeBlocks.COUNT, Aggregates.sumOf(secondsByTrial, List::size)));
        return DoubleStream.of(beyond, Math.min(0.5, WIDER_TAIL * beyond))
                .map(tail -> TimeBlocks.clusteredVariance(secondsByTrial, slowerThanTail(all, tail), Latencies::count)
                        / independentVariance(all, tail)
                        * doubt)
                .reduce(1, Math::max);
    }
}

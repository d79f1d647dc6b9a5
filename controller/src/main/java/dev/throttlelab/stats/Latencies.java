package dev.throttlelab.stats;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;

/**
 * The latencies of a set of requests, exactly merged. A request that did not succeed ranks above every success and
 * counts as the timeout.
 */
public final class Latencies {
    private final SparseHistogram ok;
    private final long unsuccessful;
    private final long timeoutMicros;

    private Latencies(SparseHistogram ok, long unsuccessful, long timeoutMicros) {
        this.ok = ok;
        this.unsuccessful = unsuccessful;
        this.timeoutMicros = timeoutMicros;
    }

    /**
     * The sum of stored histograms of successes; the rest of {@code scheduled} did not succeed. Throws
     * {@link IllegalArgumentException} for text that is not a histogram.
     */
    public static Latencies decode(List<String> histograms, long scheduled, long timeoutNanos) {
        SparseHistogram ok = SparseHistogram.decode(histograms);
        return new Latencies(ok, Math.max(0, scheduled - ok.count()), timeoutNanos / 1000);
    }

    public Latencies successes() {
        return new Latencies(ok, 0, timeoutMicros);
    }

    public long count() {
        return ok.count() + unsuccessful;
    }

    public long okCount() {
        return ok.count();
    }

    public long unsuccessful() {
        return unsuccessful;
    }

    /** The latency that this percentage of requests did not exceed; 100 gives the maximum. Needs a request. */
    public double percentileMs(double percentile) {
        return atRankMs(rankOf(percentile, count()));
    }

    /** Whether the percentile lands on a request that did not succeed, so that the true value is at least as high. */
    public boolean isLowerBound(double percentile) {
        return rankOf(percentile, count()) > okCount();
    }

    /** The last two fields of a line in HdrHistogram's log format: the maximum in milliseconds, and the histogram. */
    public String logFields() {
        SparseHistogram all = ok.plus(timeoutMicros, unsuccessful);
        return BigDecimal.valueOf(all.maxMicros(), 3).toPlainString() + "," + all.encode();
    }

    /** The nearest rank, from 1. It uses decimals because 99.9% of 1,000 is above 999 in doubles. */
    public static long rankOf(double percentile, long count) {
        return Math.max(
                1,
                BigDecimal.valueOf(percentile)
                        .multiply(BigDecimal.valueOf(count, 2))
                        .setScale(0, RoundingMode.CEILING)
                        .longValue());
    }

    double atRankMs(long rank) {
        return (rank > okCount() ? atRankMicros(rank) : roundestIn(atRankMicros(rank))) / 1000.0;
    }

    /** The top of the bucket that holds this rank. */
    long atRankMicros(long rank) {
        if (rank > okCount()) {
            return Math.max(timeoutMicros, roundestIn(ok.maxMicros()));
        }
        int found = Arrays.binarySearch(ok.cumulative, rank);
        return ok.micros[found >= 0 ? found : -found - 1];
    }

    /** A journey may succeed in more than one timeout, and those that did not still rank above it. */
    public long countAbove(long limitMicros) {
        boolean failuresAbove = Math.max(timeoutMicros, ok.maxMicros()) > limitMicros;
        int found = Arrays.binarySearch(ok.micros, limitMicros);
        int last = found >= 0 ? found : -found - 2;
        return okCount() - (last < 0 ? 0 : ok.cumulative[last]) + (failuresAbove ? unsuccessful : 0);
    }

    /** The values of a bucket cannot be told apart, so report the one with the fewest digits: 10 ms, not 10.007. */
    private static long roundestIn(long bucketTop) {
        long bottom = SparseHistogram.lowestEquivalent(bucketTop);
        long step = 1_000_000_000;
        while (bucketTop / step * step < bottom) {
            step /= 10;
        }
        return bucketTop / step * step;
    }
}

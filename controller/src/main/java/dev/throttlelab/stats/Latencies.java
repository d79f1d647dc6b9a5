package dev.throttlelab.stats;

import dev.throttlelab.api.protocol.Histograms;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;

/**
 * The latencies of a set of requests, exactly merged. A request that did not succeed ranks above every success and
 * counts as the timeout. Only the buckets in use are kept, so one of these for each second of a run is cheap.
 */
public final class Latencies {
    private static final Histogram BUCKETS = Histograms.empty();

    private final long[] micros;
    private final long[] cumulative;
    private final long unsuccessful;
    private final long timeoutMicros;

    private Latencies(long[] micros, long[] cumulative, long unsuccessful, long timeoutMicros) {
        this.micros = micros;
        this.cumulative = cumulative;
        this.unsuccessful = unsuccessful;
        this.timeoutMicros = timeoutMicros;
    }

    /** The sum of stored histograms of successes; what they lack of {@code scheduled} did not succeed. */
    public static Latencies decode(List<String> histograms, long scheduled, long timeoutNanos) {
        Histogram ok = histograms.size() == 1 ? Histograms.decode(histograms.get(0)) : Histograms.merge(histograms);
        LongStream.Builder micros = LongStream.builder();
        LongStream.Builder cumulative = LongStream.builder();
        for (HistogramIterationValue bucket : ok.recordedValues()) {
            micros.add(bucket.getValueIteratedTo());
            cumulative.add(bucket.getTotalCountToThisValue());
        }
        return new Latencies(
                micros.build().toArray(),
                cumulative.build().toArray(),
                Math.max(0, scheduled - ok.getTotalCount()),
                timeoutNanos / 1000);
    }

    /** The successes alone. */
    public Latencies successes() {
        return new Latencies(micros, cumulative, 0, timeoutMicros);
    }

    public long count() {
        return okCount() + unsuccessful;
    }

    /** The latency that this percentage of requests did not exceed; 100 gives the maximum. Needs a request. */
    public double percentileMs(double percentile) {
        return atRankMs(rankOf(percentile, count()));
    }

    /** Whether the percentile lands on a request that did not succeed, so that the truth is at least its value. */
    public boolean isLowerBound(double percentile) {
        return rankOf(percentile, count()) > okCount();
    }

    /** A new histogram of microseconds, with each request that did not succeed at the timeout. */
    public Histogram histogram() {
        Histogram all = Histograms.empty();
        for (int i = 0; i < micros.length; i++) {
            all.recordValueWithCount(micros[i], cumulative[i] - (i == 0 ? 0 : cumulative[i - 1]));
        }
        if (unsuccessful > 0) {
            all.recordValueWithCount(timeoutMicros, unsuccessful);
        }
        return all;
    }

    public long okCount() {
        return cumulative.length == 0 ? 0 : cumulative[cumulative.length - 1];
    }

    /** The nearest rank, from 1. In decimals, since 99.9% of 1,000 is above 999 in doubles. */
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
            return micros.length == 0 ? timeoutMicros : Math.max(timeoutMicros, roundestIn(micros[micros.length - 1]));
        }
        int found = Arrays.binarySearch(cumulative, rank);
        return micros[found >= 0 ? found : -found - 1];
    }

    /** How many requests took longer than this. */
    long above(long limitMicros) {
        int found = Arrays.binarySearch(micros, limitMicros);
        int last = found >= 0 ? found : -found - 2;
        return okCount() - (last < 0 ? 0 : cumulative[last]) + (timeoutMicros > limitMicros ? unsuccessful : 0);
    }

    /** Any value of a bucket is as true as another, so give the one with the fewest digits: 10 ms, not 10.007. */
    private static long roundestIn(long bucketTop) {
        long bottom = BUCKETS.lowestEquivalentValue(bucketTop);
        long step = 1_000_000_000;
        while (bucketTop / step * step < bottom) {
            step /= 10;
        }
        return bucketTop / step * step;
    }
}

package dev.throttlelab.stats;

import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Consecutive seconds taken together, so that a cluster of slow or failed requests mostly falls within one group. */
public final class TimeBlocks {
    /** How many blocks a sample is cut into, to see how its events cluster. */
    static final int COUNT = 20;

    private TimeBlocks() {}

    /** At most {@code most} blocks of nearly equal length. */
    public static <T> List<List<T>> of(List<T> seconds, int most) {
        int count = Math.min(most, seconds.size());
        return IntStream.range(0, count)
                .mapToObj(i -> seconds.subList(i * seconds.size() / count, (i + 1) * seconds.size() / count))
                .toList();
    }

    static <T> long[] sums(List<List<T>> groups, ToLongFunction<T> count) {
        return groups.stream()
                .mapToLong(group -> Aggregates.sumOf(group, count))
                .toArray();
    }

    /** The variance of a share, by the larger of two views: independent blocks of time, and independent trials. */
    public static <T> double clusteredVariance(
            List<List<T>> spansByTrial, ToLongFunction<T> some, ToLongFunction<T> all) {
        List<List<T>> blocks = of(spansByTrial.stream().flatMap(List::stream).toList(), COUNT);
        return Math.max(
                shareVariance(sums(blocks, some), sums(blocks, all)),
                shareVariance(sums(spansByTrial, some), sums(spansByTrial, all)));
    }

    /** The variance of the share that parts are of wholes, taking the groups as independent; 0 for one group. */
    public static double shareVariance(long[] parts, long[] wholes) {
        double total = (double) LongStream.of(wholes).sum();
        if (wholes.length < 2 || total == 0) {
            return 0;
        }
        double share = (double) LongStream.of(parts).sum() / total;
        double squares = IntStream.range(0, wholes.length)
                .mapToDouble(i -> Math.pow((double) parts[i] - share * (double) wholes[i], 2))
                .sum();
        return squares * wholes.length / (wholes.length - 1) / (total * total);
    }
}

package dev.throttlelab.stats;

import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Consecutive seconds taken together, so that a cluster of slow or failed requests mostly falls within one group. */
public final class TimeBlocks {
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
                .mapToLong(group -> group.stream().mapToLong(count).sum())
                .toArray();
    }

    /** The variance of the share that some requests are of all, taking groups as independent; 0 for one group. */
    public static double shareVariance(List<List<Latencies>> groups, ToLongFunction<Latencies> some) {
        return shareVariance(sums(groups, some), sums(groups, Latencies::count));
    }

    /** The same for any counts, given each group's part and whole. */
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

package dev.throttlelab.demand;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds the steps of journeys whose costs a regression cannot tell apart. Steps that follow each other closely share their
 * segments, and differ only in how a cut divides them. That is mostly error, so one is billed the other's CPU time, with a
 * standard error that does not show it.
 */
final class EntangledSteps {
    private static final double MAX_CORRELATION = 0.5;

    private EntangledSteps() {}

    /** Takes each name's requests in every segment, and the segments' lengths. */
    static Set<String> among(Map<String, double[]> served, double[] lengths) {
        Map<String, double[]> surplus = served.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, each -> surplus(each.getValue(), lengths)));
        return surplus.entrySet().stream()
                .filter(one -> surplus.entrySet().stream()
                        .anyMatch(other -> !other.getKey().equals(one.getKey())
                                && correlation(one.getValue(), other.getValue()) > MAX_CORRELATION))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** What each segment has beyond its share by length. */
    private static double[] surplus(double[] counts, double[] lengths) {
        double rate = Arrays.stream(counts).sum() / Arrays.stream(lengths).sum();
        return IntStream.range(0, counts.length)
                .mapToDouble(i -> counts[i] - rate * lengths[i])
                .toArray();
    }

    private static double correlation(double[] a, double[] b) {
        return product(a, b) / Math.sqrt(product(a, a) * product(b, b));
    }

    private static double product(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
    }
}

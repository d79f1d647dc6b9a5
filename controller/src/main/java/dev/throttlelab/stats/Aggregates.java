package dev.throttlelab.stats;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums, maxima and groups of a collection's elements. */
public final class Aggregates {
    private Aggregates() {}

    public static <T> long sumOf(Collection<T> elements, ToLongFunction<T> value) {
        return elements.stream().mapToLong(value).sum();
    }

    /** Null if any of the values is. */
    public static <T> @Nullable Long sumIfKnown(Collection<T> elements, Function<T, @Nullable Long> value) {
        List<Long> known = mapNotNull(elements, value);
        return known.size() < elements.size() ? null : sumOf(known, Long::longValue);
    }

    /** The largest value; 0 for an empty collection. */
    public static <T> long maxOf(Collection<T> elements, ToLongFunction<T> value) {
        return elements.stream().mapToLong(value).max().orElse(0);
    }

    /** The values that are not null, in order. */
    public static <T, V> List<V> mapNotNull(Collection<T> elements, Function<T, @Nullable V> value) {
        return elements.stream()
                .flatMap(each -> Stream.ofNullable(value.apply(each)))
                .toList();
    }

    /** Groups in the order of their first elements. */
    public static <T, K> Map<K, List<T>> groupBy(Collection<T> elements, Function<T, K> key) {
        return elements.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }
}

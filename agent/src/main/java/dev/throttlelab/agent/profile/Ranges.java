package dev.throttlelab.agent.profile;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What is at each address, where a later range replaces the parts of earlier ones that it covers. */
final class Ranges<T> {
    private record Range<T>(long end, T value) {}

    private final TreeMap<Long, Range<T>> byStart = new TreeMap<>();

    void put(long start, long end, T value) {
        if (start >= end) {
            return;
        }
        Map.Entry<Long, Range<T>> last = byStart.lowerEntry(end);
        if (last != null && last.getValue().end() > end) {
            byStart.put(end, last.getValue());
        }
        byStart.subMap(start, end).clear();
        byStart.put(start, new Range<>(end, value));
    }

    void putAll(Ranges<T> other) {
        byStart.putAll(other.byStart);
    }

    @Nullable
    T at(long address) {
        Map.Entry<Long, Range<T>> entry = byStart.floorEntry(address);
        return entry == null || address >= entry.getValue().end()
                ? null
                : entry.getValue().value();
    }
}

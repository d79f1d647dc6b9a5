package dev.throttlelab.api.cgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value for each {@link Counter} that the kernel reports. Any other counter is null, never 0. */
public record Counters(Map<Counter, Long> values) {
    public Counters {
        values = Map.copyOf(values);
    }

    public static Counters of(Function<Counter, @Nullable Long> valueOf) {
        Map<Counter, Long> values = new EnumMap<>(Counter.class);
        for (Counter counter : Counter.values()) {
            Long value = valueOf.apply(counter);
            if (value != null) {
                values.put(counter, value);
            }
        }
        return new Counters(values);
    }

    /** A counter's sum is null if any of its terms is, or if there are none. */
    public static Counters sum(Stream<Counters> terms) {
        return terms.reduce((sum, next) -> sum.combine(next, Long::sum)).orElse(new Counters(Map.of()));
    }

    public @Nullable Long get(Counter counter) {
        return values.get(counter);
    }

    /** The one counter that every cgroup has. */
    public long usageNanos() {
        return values.getOrDefault(Counter.USAGE, 0L);
    }

    /** The increase since an earlier reading. */
    public Counters since(Counters before) {
        return combine(before, (now, then) -> now - then);
    }

    private Counters combine(Counters other, LongBinaryOperator operator) {
        return of(counter -> {
            Long left = get(counter);
            Long right = other.get(counter);
            return left == null || right == null ? null : operator.applyAsLong(left, right);
        });
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Counters fromJson(Map<String, @Nullable Long> stored) {
        return of(counter -> stored.get(counter.storedName()));
    }

    @JsonValue
    Map<String, @Nullable Long> toJson() {
        Map<String, @Nullable Long> stored = new LinkedHashMap<>();
        for (Counter counter : Counter.values()) {
            stored.put(counter.storedName(), get(counter));
        }
        return stored;
    }
}

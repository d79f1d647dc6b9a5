package dev.throttlelab.api.load;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one warm-up or measured window: when each is due, and which of the plan's requests it is. Both follow
 * from these components alone, so the drivers, the model and the analysis all compute the same ones. Request {@code i}
 * goes to replica {@code i % replicas}.
 *
 * <pre>{@code
 * for (Schedule.Cursor at = schedule.cursor(); at.dueNanos() != Schedule.END; at.advance()) {
 *     use(at.index(), at.dueNanos(), at.request());
 * }
 * }</pre>
 *
 * @param weights of the plan's requests, in the plan's order
 */
public record Schedule(LoadProfile profile, List<Double> weights, long seed) {
    /** The due time that a cursor gives once it has passed the last request. */
    public static final long END = Long.MAX_VALUE;

    private static final long WARMUP_STREAM = -2;
    private static final long REQUEST_STREAM = -3;

    /** One request, repeated at a steady rate. */
    public static Schedule steady(Arrivals arrivals, double rate, Duration duration, long seed) {
        return new Schedule(new SteadyLoad(arrivals, rate, duration.toNanos()), List.of(1.0), seed);
    }

    /** The warm-up that precedes this schedule. It has a seed of its own, so it does not repeat the window's draws. */
    public Schedule warmup(Duration duration) {
        return new Schedule(profile.warmup(duration.toNanos()), weights, IndexedRandom.bits(seed, WARMUP_STREAM));
    }

    public Schedule with(LoadProfile other) {
        return new Schedule(other, weights, seed);
    }

    public long durationNanos() {
        return profile.durationNanos();
    }

    public long count() {
        return profile.count();
    }

    /** A cursor over every request, positioned on the first. */
    public Cursor cursor() {
        return cursor(0, 1);
    }

    /** A cursor over one sender's share: request {@code first}, and every {@code stride}th one after it. */
    public Cursor cursor(long first, long stride) {
        return new Cursor(this, first, stride);
    }

    /** Walks a schedule in constant memory. It is not thread-safe. */
    public static final class Cursor {
        private final LongSupplier dueTimes;
        private final long count;
        private final long stride;
        private final long lastNanos;
        private final double[] cumulativeWeights;
        private final long requestSeed;
        private final @Nullable ReplayedRequests replayed;
        private long index = -1;
        private long dueNanos;

        private Cursor(Schedule schedule, long first, long stride) {
            this.stride = stride;
            dueTimes = schedule.profile.dueTimes(schedule.seed);
            count = schedule.count();
            lastNanos = schedule.durationNanos() - 1;
            cumulativeWeights =
                    schedule.weights.stream().mapToDouble(Double::doubleValue).toArray();
            Arrays.parallelPrefix(cumulativeWeights, Double::sum);
            requestSeed = IndexedRandom.bits(schedule.seed, REQUEST_STREAM);
            replayed = schedule.profile.requests(schedule.seed);
            skip(first + 1);
        }

        public long index() {
            return index;
        }

        /** When this request is due, from the schedule's start, or {@link Schedule#END}. */
        public long dueNanos() {
            return dueNanos;
        }

        /** Null unless a log gives the requests. It belongs to the cursor's thread. */
        public @Nullable ReplayedRequests replayed() {
            return replayed;
        }

        /** The position of this request among the plan's requests: the log's, or drawn by weight when asked for. */
        public int request() {
            if (replayed != null) {
                return replayed.group(index);
            }
            int last = cumulativeWeights.length - 1;
            int request = 0;
            if (last > 0) {
                double draw = IndexedRandom.uniform(requestSeed, index) * cumulativeWeights[last];
                while (request < last && draw >= cumulativeWeights[request]) {
                    request++;
                }
            }
            return request;
        }

        public void advance() {
            skip(stride);
        }

        private void skip(long requests) {
            for (long i = 0; i < requests && index < count; i++) {
                dueNanos = ++index < count ? Math.min(dueTimes.getAsLong(), lastNanos) : END;
            }
        }
    }
}

package dev.throttlelab.api.load;

import java.time.Duration;

/**
 * The due times of a stretch of load, in order. Request {@code i} goes to replica {@code i % replicas}.
 *
 * <p>Random arrivals are a Poisson process given its count: exactly {@code rate × duration} requests at uniformly
 * random times. The offered rate is then the planned one in every trial, whatever the seed.
 *
 * @param rampNanos the opening stretch over which the rate climbs from zero; 0 for a measured window
 */
public record Schedule(Arrivals arrivals, double rate, long durationNanos, long rampNanos, long seed) {
    /** The due time that a cursor gives once it has passed the last request. */
    public static final long END = Long.MAX_VALUE;

    /** The schedule of a measured window. */
    public static Schedule window(Arrivals arrivals, double rate, Duration duration, long seed) {
        return new Schedule(arrivals, rate, duration.toNanos(), 0, seed);
    }

    /** A warm-up: it climbs to the rate over its first half and then holds it, on draws of its own. */
    public static Schedule warmup(Arrivals arrivals, double rate, Duration duration, long seed) {
        return new Schedule(arrivals, rate, duration.toNanos(), duration.toNanos() / 2, IndexedRandom.bits(seed, -2));
    }

    /** How many requests fall due. */
    public long count() {
        return Math.round(rate * fullRateNanos() / 1e9);
    }

    /** A cursor on the first request. */
    public Cursor cursor() {
        return new Cursor(this);
    }

    /** The time that the same requests would take without the ramp. */
    private double fullRateNanos() {
        return durationNanos - rampNanos / 2.0;
    }

    /** Walks a schedule in constant memory. For one thread. */
    public static final class Cursor {
        private final Schedule schedule;
        private final long count;
        private long index = -1;
        private double position;
        private long dueNanos;

        private Cursor(Schedule schedule) {
            this.schedule = schedule;
            this.count = schedule.count();
            advance();
        }

        public long index() {
            return index;
        }

        /** When this request is due, from the schedule's start, or {@link Schedule#END}. */
        public long dueNanos() {
            return dueNanos;
        }

        public void advance() {
            if (++index >= count) {
                index = count;
                dueNanos = END;
                return;
            }
            if (schedule.arrivals == Arrivals.CONSTANT) {
                position = index * 1e9 / schedule.rate;
            } else {
                // The earliest of the uniform times that are still to come.
                double step = -Math.expm1(Math.log(IndexedRandom.uniform(schedule.seed, index)) / (count - index));
                position += (schedule.fullRateNanos() - position) * step;
            }
            double halfRamp = schedule.rampNanos / 2.0;
            double due = position < halfRamp ? Math.sqrt(2 * position * schedule.rampNanos) : position + halfRamp;
            dueNanos = Math.min((long) due, schedule.durationNanos - 1);
        }
    }
}

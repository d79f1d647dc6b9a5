package dev.throttlelab.api.load;

import java.util.function.DoubleSupplier;

/**
 * How requests are spaced in time.
 *
 * @param random evenly if false. Otherwise a Poisson process given its count: exactly the planned number of requests, at
 *     uniformly random times. The offered rate is therefore the planned one in every trial, whatever the seed.
 * @param burstSize how many requests fall due together. The last burst has what is left of the count.
 */
public record Arrivals(boolean random, int burstSize) {
    public static final Arrivals CONSTANT = new Arrivals(false, 1);
    public static final Arrivals POISSON = new Arrivals(true, 1);

    public static Arrivals bursts(int size) {
        return new Arrivals(true, size);
    }

    /** Supplies {@code count} ascending times within {@code spanNanos}, at a steady rate and in constant memory. */
    DoubleSupplier times(double rate, double spanNanos, long count, long seed) {
        long bursts = (count + burstSize - 1) / burstSize;
        return new DoubleSupplier() {
            private long index = -1;
            private int leftInBurst;
            private double time;

            @Override
            public double getAsDouble() {
                if (leftInBurst-- > 0) {
                    return time;
                }
                leftInBurst = burstSize - 1;
                index++;
                if (random) {
                    // The next time is the minimum of the uniform times that are still to come.
                    double step = -Math.expm1(Math.log(IndexedRandom.uniform(seed, index)) / (bursts - index));
                    time += (spanNanos - time) * step;
                } else {
                    time = index * 1e9 * burstSize / rate;
                }
                return time;
            }
        };
    }
}

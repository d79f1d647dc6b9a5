package dev.throttlelab.api.load;

import java.util.function.DoubleSupplier;

/** How requests are spaced in time. */
public enum Arrivals {
    CONSTANT,

    /**
     * A Poisson process given its count: exactly the planned number of requests, at uniformly random times. The offered
     * rate is therefore the planned one in every trial, whatever the seed.
     */
    POISSON;

    /** Supplies {@code count} ascending times within {@code spanNanos}, at a steady rate and in constant memory. */
    DoubleSupplier times(double rate, double spanNanos, long count, long seed) {
        return new DoubleSupplier() {
            private long index = -1;
            private double time;

            @Override
            public double getAsDouble() {
                index++;
                if (Arrivals.this == CONSTANT) {
                    return index * 1e9 / rate;
                }
                // The next time is the minimum of the uniform times that are still to come.
                double step = -Math.expm1(Math.log(IndexedRandom.uniform(seed, index)) / (count - index));
                time += (spanNanos - time) * step;
                return time;
            }
        };
    }
}

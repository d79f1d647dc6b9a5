package dev.throttlelab.stats;

import java.util.stream.DoubleStream;

/** The mean and spread of a sample. */
public final class Moments {
    private Moments() {}

    public static double mean(double[] values) {
        return DoubleStream.of(values).average().orElse(0);
    }

    /** The sum of squared distances from the mean. */
    public static double sumOfSquares(double[] values) {
        double mean = mean(values);
        return DoubleStream.of(values)
                .map(value -> (value - mean) * (value - mean))
                .sum();
    }
}

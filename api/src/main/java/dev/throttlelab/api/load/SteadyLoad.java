package dev.throttlelab.api.load;

import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;

/** One rate, in requests per second, from start to end. */
public record SteadyLoad(Arrivals arrivals, double rate, long durationNanos) implements LoadProfile {
    @Override
    public double meanRate() {
        return rate;
    }

    @Override
    public double peakRate() {
        return rate;
    }

    @Override
    public boolean rateVaries() {
        return false;
    }

    @Override
    public boolean steady() {
        return arrivals.burstSize() == 1;
    }

    @Override
    public LoadProfile withMeanRate(double other) {
        return new SteadyLoad(arrivals, other, durationNanos);
    }

    @Override
    public LoadProfile withDuration(long nanos) {
        return new SteadyLoad(arrivals, rate, nanos);
    }

    @Override
    public LoadProfile warmup(long nanos) {
        return new WarmupRamp(arrivals, rate, nanos);
    }

    @Override
    public LongSupplier dueTimes(long seed) {
        DoubleSupplier times = arrivals.times(rate, (double) durationNanos, count(), seed);
        return () -> (long) times.getAsDouble();
    }
}

package dev.throttlelab.api.load;

import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;

/** A warm-up: the rate climbs linearly from zero over the first half of the duration, and then holds. */
public record WarmupRamp(Arrivals arrivals, double peakRate, long durationNanos) implements LoadProfile {
    private static final double MEAN_TO_PEAK = 0.75;

    @Override
    public double meanRate() {
        return peakRate * MEAN_TO_PEAK;
    }

    @Override
    public long count() {
        return Math.round(peakRate * nanosAtPeak() / 1e9);
    }

    @Override
    public LoadProfile withMeanRate(double rate) {
        return new WarmupRamp(arrivals, rate / MEAN_TO_PEAK, durationNanos);
    }

    @Override
    public LoadProfile withDuration(long nanos) {
        return new WarmupRamp(arrivals, peakRate, nanos);
    }

    @Override
    public LoadProfile warmup(long nanos) {
        return withDuration(nanos);
    }

    @Override
    public LoadProfile withoutRamp() {
        return new SteadyLoad(arrivals, peakRate, durationNanos);
    }

    /** Spaces the requests at the peak rate, and then spreads the earliest of them over the ramp. */
    @Override
    public LongSupplier dueTimes(long seed) {
        DoubleSupplier times = arrivals.times(peakRate, nanosAtPeak(), count(), seed);
        long ramp = rampNanos();
        return () -> {
            double time = times.getAsDouble();
            return (long) (time < ramp / 2.0 ? Math.sqrt(2 * time * ramp) : time + ramp / 2.0);
        };
    }

    private long rampNanos() {
        return durationNanos / 2;
    }

    /** The time that the same requests would take at the peak rate. */
    private double nanosAtPeak() {
        return durationNanos - rampNanos() / 2.0;
    }
}

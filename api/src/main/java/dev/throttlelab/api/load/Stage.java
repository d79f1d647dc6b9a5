package dev.throttlelab.api.load;

/** A part of a {@link StagedLoad}, whose rate goes linearly from one number of requests per second to another. */
public record Stage(double fromRate, double toRate, long durationNanos) {
    public double meanRate() {
        return (fromRate + toRate) / 2;
    }

    public double peakRate() {
        return Math.max(fromRate, toRate);
    }

    /** Whether it is a step, and not a ramp. */
    public boolean holds() {
        return fromRate == toRate;
    }

    /** The planned rate at a time from the stage's start. */
    public double rateAt(long nanos) {
        return fromRate + (toRate - fromRate) * nanos / durationNanos;
    }

    /** The number of requests that its rate gives, before rounding. */
    double requests() {
        return meanRate() * durationNanos / 1e9;
    }

    Stage scaled(double factor) {
        return new Stage(fromRate * factor, toRate * factor, durationNanos);
    }

    /** Moves a request from its time at the mean rate to the time by which the ramp has sent as many. */
    long dueNanos(double nanosAtMeanRate) {
        if (nanosAtMeanRate == 0) {
            return 0;
        }
        // The rate's square grows linearly with the requests sent, and the time follows from the mean rate so far.
        double share = nanosAtMeanRate / durationNanos;
        double rate = Math.sqrt((1 - share) * fromRate * fromRate + share * toRate * toRate);
        return Math.min((long) (nanosAtMeanRate * (fromRate + toRate) / (fromRate + rate)), durationNanos - 1);
    }
}

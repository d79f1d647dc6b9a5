package dev.throttlelab.api.protocol;

import dev.throttlelab.api.load.Schedule;

/**
 * A round of a warm-up that goes beyond the plan's rate. Its journeys do not think, so none outlasts it.
 *
 * @param rate arrivals per second, of all drivers together
 */
public record FastRound(double rate, long durationNanos) {
    /** For each replica. The rest wait in the driver, so a target that falls behind gathers no threads and no backlog. */
    public static final int MAX_IN_FLIGHT = 16;

    /** Each round draws its own mix of requests, so that rare ones are warmed too. */
    public Schedule of(Schedule warmup, int round) {
        return new Schedule(
                warmup.profile().withoutRamp().withDuration(durationNanos).withMeanRate(rate),
                warmup.weights(),
                warmup.seed() + round);
    }
}

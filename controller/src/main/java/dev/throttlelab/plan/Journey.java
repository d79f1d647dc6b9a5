package dev.throttlelab.plan;

import dev.throttlelab.api.protocol.LoadOrder;
import java.time.Duration;
import java.util.List;

/**
 * Requests that one user sends in turn. It holds no secret, so a run stores it as it is.
 *
 * @param weight its share of the arrivals
 * @param steps never empty; each names a position in {@link Load#requests}, which no other step does
 */
public record Journey(String name, double weight, List<LoadOrder.Step> steps) {
    /** All of its pauses together. */
    public Duration thinkTime() {
        return Duration.ofNanos(
                steps.stream().mapToLong(LoadOrder.Step::thinkNanos).sum());
    }

    /** The most think time that one of these has; zero if there are none. */
    public static Duration longestThinkTime(List<Journey> journeys) {
        return journeys.stream()
                .map(Journey::thinkTime)
                .max(Duration::compareTo)
                .orElse(Duration.ZERO);
    }
}

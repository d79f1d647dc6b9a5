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

    /** How many steps one arrival brings on average; 1 if there are no journeys. */
    public static double meanSteps(List<Journey> journeys) {
        return journeys.isEmpty()
                ? 1
                : journeys.stream()
                                .mapToDouble(each -> each.weight * each.steps.size())
                                .sum()
                        / journeys.stream().mapToDouble(Journey::weight).sum();
    }

    /** What the rate of a load with these counts. */
    public static String rateUnit(List<Journey> journeys) {
        return journeys.isEmpty() ? "requests per second" : "journeys per second";
    }

    /**
     * The warm-up after which the last steps of these journeys arrive at their full rate; zero if there are none. It is
     * twice the longest think time, since the first half of a warm-up is a ramp.
     */
    public static Duration warmupFor(List<Journey> journeys) {
        return journeys.stream()
                .map(journey -> journey.thinkTime().multipliedBy(2))
                .max(Duration::compareTo)
                .orElse(Duration.ZERO);
    }
}

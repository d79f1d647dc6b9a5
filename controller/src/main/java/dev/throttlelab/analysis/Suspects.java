package dev.throttlelab.analysis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the kernel's counters, as Prometheus has kept them, show of throttling. They count periods and not waiting, so they
 * can name suspects, but neither harm nor a limit.
 *
 * @param containers how many had a limit and counters at some time; one without a limit has no such counters
 * @param hours the hours of the clock that the time touches
 * @param hoursWithoutData those in which no container had counters
 * @param suspects all that were throttled, by the throttled periods of their worst hour
 * @param commands those that watch the suspects
 * @param warnings as the server gave them
 */
public record Suspects(
        String from,
        String to,
        int containers,
        int hours,
        int hoursWithoutData,
        List<Suspect> suspects,
        List<String> commands,
        List<String> warnings) {

    /**
     * One container, over all its restarts.
     *
     * @param name {@code POD/CONTAINER}, a container's name, or a cgroup's path
     * @param place its namespace, or outside Kubernetes the address from which it was scraped
     * @param running whether it still had counters at the end
     * @param hours in how many it had counters
     * @param busiestHours at most three, with the most throttled periods first
     */
    public record Suspect(
            String name,
            @Nullable String place,
            boolean running,
            int hours,
            long throttledPeriods,
            double throttledShare,
            List<Hour> busiestHours) {}

    /** An hour of the clock, from {@code start} in UTC, as far as it lies within the time that was asked for. */
    public record Hour(String start, long throttledPeriods, double throttledShare) {}
}

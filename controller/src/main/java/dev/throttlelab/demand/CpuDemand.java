package dev.throttlelab.demand;

import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.ResponseCheck;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Watched;
import java.util.List;
import java.util.Map;

/** The CPU time that the requests of some windows needed in all, and whether that was too much for a limit. */
public final class CpuDemand {
    /** A target that needs this share of the CPU time that it may use has too little left to work off a backlog. */
    public static final double SATURATED = 0.95;

    /** Already from this share of its limit, backlogs run together, and usage alone understates the limit that a target needs. */
    private static final double HIDING = 0.9;

    /** Above this share of requests with no answer, CPU per request is unknown. */
    private static final double MAX_UNANSWERED = 0.01;

    private CpuDemand() {}

    /** Takes the share of its limit that a target needed. */
    public static boolean saturates(double shareOfLimit) {
        return shareOfLimit >= SATURATED;
    }

    /** Whether a target used so much of its limit that no other can be worked out from its {@link Job}s. */
    public static boolean isHiddenAt(double shareOfLimit) {
        return shareOfLimit >= HIDING;
    }

    /** The mean for each request that fell due. */
    public static double perRequestNanos(List<Measurement> measurements) {
        long needed = sumOf(measurements, measured -> sumOf(measured.probes(), ProbeResult::neededNanos));
        return needed
                * shareOfRequests(measurements)
                / Math.max(1, DriverResult.total(requests(measurements)).fellDue());
    }

    /** The share of the CPU time that the known requests account for: all, unless a watch's log covers only part of it. */
    public static double shareOfRequests(List<Measurement> measurements) {
        Watched watched = measurements.isEmpty() ? null : measurements.get(0).watched();
        return watched == null ? 1 : requireNonNullElse(watched.loggedUsageShare(), 1.0);
    }

    /** Requests that the target answered, with any status; 0 when too many got no answer to divide CPU time by it. */
    public static long answered(List<Measurement> measurements) {
        RequestCounts counts = DriverResult.total(requests(measurements));
        long answered = counts.ok()
                + requests(measurements).stream()
                        .flatMap(request -> request.failures().entrySet().stream())
                        .filter(failure -> failure.getKey().startsWith("status")
                                || failure.getKey().startsWith(ResponseCheck.FAILURE_PREFIX)
                                || failure.getKey().startsWith(Capture.FAILURE_PREFIX))
                        .mapToLong(Map.Entry::getValue)
                        .sum();
        return counts.scheduled() - answered > MAX_UNANSWERED * counts.scheduled() ? 0 : answered;
    }

    private static List<DriverResult.Request> requests(List<Measurement> measurements) {
        return measurements.stream()
                .flatMap(measured -> measured.drivers().stream())
                .flatMap(driver -> driver.requests().stream())
                .toList();
    }
}

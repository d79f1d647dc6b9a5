package dev.throttlelab.analysis.trial;

import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Sums over what several trials measured. */
public final class Measurements {
    /** Above this share of requests with no answer, the work done for each is unknown. */
    private static final double MAX_UNANSWERED = 0.01;

    private Measurements() {}

    /** The only measurements that may enter a figure. */
    public static List<Measurement> valid(List<Trial> trials) {
        return trials.stream().flatMap(trial -> trial.valid().stream()).toList();
    }

    public static Stream<DriverResult> drivers(List<Measurement> measurements) {
        return measurements.stream().flatMap(measured -> measured.drivers().stream());
    }

    public static Stream<DriverResult.Request> requests(List<Measurement> measurements) {
        return drivers(measurements).flatMap(driver -> driver.requests().stream());
    }

    public static Stream<ProbeResult> probes(List<Measurement> measurements) {
        return measurements.stream().flatMap(measured -> measured.probes().stream());
    }

    public static Stream<ClockSync> clocks(List<Measurement> measurements) {
        return Stream.concat(
                drivers(measurements).map(DriverResult::clock),
                probes(measurements).map(ProbeResult::clock));
    }

    public static RequestCounts counts(List<Measurement> measurements) {
        return drivers(measurements).map(DriverResult::total).reduce(RequestCounts.NONE, RequestCounts::plus);
    }

    public static long windowNanos(List<Measurement> measurements) {
        return measurements.stream().mapToLong(Measurement::windowNanos).sum();
    }

    /** Requests that the target answered, with any status; 0 when too many got no answer to divide CPU time by it. */
    public static long answered(List<Measurement> measurements) {
        RequestCounts counts = counts(measurements);
        long answered = counts.ok()
                + requests(measurements)
                        .flatMap(request -> request.failures().entrySet().stream())
                        .filter(failure -> failure.getKey().startsWith("status"))
                        .mapToLong(Map.Entry::getValue)
                        .sum();
        return counts.scheduled() - answered > MAX_UNANSWERED * counts.scheduled() ? 0 : answered;
    }

    /** The p99 of how late the drivers turned to their requests. */
    public static double lagP99Ms(List<DriverResult> drivers) {
        Latencies lag = Latencies.decode(drivers.stream().map(DriverResult::lag).toList(), 0, 0);
        return lag.count() == 0 ? 0 : lag.percentileMs(99);
    }
}

package dev.throttlelab.analysis.trial;

import static dev.throttlelab.stats.Aggregates.groupBy;
import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.TenantResult;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Sums over what several trials measured. */
public final class Measurements {
    private Measurements() {}

    /** The measurements of the valid trials; no others are used in figures. */
    public static List<Measurement> valid(List<Trial> trials) {
        return trials.stream().flatMap(trial -> trial.valid().stream()).toList();
    }

    public static List<DriverResult> drivers(List<Measurement> measurements) {
        return flatten(measurements, Measurement::drivers);
    }

    /** Whether the model made them. */
    public static boolean simulated(List<Measurement> measurements) {
        return drivers(measurements).stream()
                .anyMatch(driver -> driver.transport().equals(Manifest.MODEL));
    }

    public static List<DriverResult.Request> requests(List<Measurement> measurements) {
        return flatten(drivers(measurements), DriverResult::requests);
    }

    /** Whole journeys, in the form of requests. */
    public static List<DriverResult.Request> journeys(List<Measurement> measurements) {
        return flatten(drivers(measurements), DriverResult::journeys);
    }

    /** Whether some requests were steps that followed another. */
    public static boolean hasLaterSteps(List<Measurement> measurements) {
        List<DriverResult.Request> journeys = journeys(measurements);
        return !journeys.isEmpty()
                && counts(measurements).scheduled()
                        > DriverResult.total(journeys).scheduled();
    }

    public static List<ProbeResult> probes(List<Measurement> measurements) {
        return flatten(measurements, Measurement::probes);
    }

    public static List<ReplicaResult.Start> starts(List<Measurement> measurements) {
        return flatten(measurements, Measurement::starts);
    }

    public static List<TenantResult> tenants(List<Measurement> measurements) {
        return flatten(measurements, Measurement::tenants);
    }

    /** For each service, the target first, these measurements as of that service alone. */
    public static List<List<Measurement>> byService(List<Measurement> measurements) {
        return List.copyOf(groupBy(
                        flatten(measurements, Measurement::byService),
                        each -> each.service().name())
                .values());
    }

    private static <T, V> List<V> flatten(List<T> owners, Function<T, List<V>> parts) {
        return owners.stream().flatMap(owner -> parts.apply(owner).stream()).toList();
    }

    /** The distinct machines that the targets ran on, sorted. */
    public static List<String> machines(List<Measurement> measurements) {
        return starts(measurements).stream()
                .map(ReplicaResult.Start::machine)
                .distinct()
                .sorted()
                .toList();
    }

    /** The distinct images that the targets ran, sorted. */
    public static List<String> imageDigests(List<Measurement> measurements) {
        return mapNotNull(starts(measurements), ReplicaResult.Start::imageDigest).stream()
                .distinct()
                .sorted()
                .toList();
    }

    public static List<ClockSync> clocks(List<Measurement> measurements) {
        return Stream.concat(
                        drivers(measurements).stream().map(DriverResult::clock),
                        probes(measurements).stream().map(ProbeResult::clock))
                .toList();
    }

    public static RequestCounts counts(List<Measurement> measurements) {
        return DriverResult.total(requests(measurements));
    }

    public static long windowNanos(List<Measurement> measurements) {
        return sumOf(measurements, Measurement::windowNanos);
    }

    /** The measured time, summed over replicas. */
    public static long replicaNanos(List<Measurement> measurements) {
        return sumOf(measurements, each -> each.windowNanos() * each.probes().size());
    }

    /** The CPU time of all replicas in the windows. */
    public static long usageNanos(List<Measurement> measurements) {
        return sumOf(probes(measurements), probe -> probe.window().usageNanos());
    }

    /** The p99 of how long after their due times the drivers handled requests. */
    public static double lagP99Ms(List<DriverResult> drivers) {
        Latencies lag = lag(drivers);
        return lag.count() == 0 ? 0 : lag.percentileMs(99);
    }

    /** How late the drivers turned to their requests. */
    public static Latencies lag(List<DriverResult> drivers) {
        return Latencies.decode(drivers.stream().map(DriverResult::lag).toList(), 0, 0);
    }

    /** The largest share of a machine that its hypervisor took; 0 where that is unknown. */
    public static double stealShare(List<Measurement> measurements) {
        return probes(measurements).stream()
                .mapToDouble(probe -> Objects.requireNonNullElse(probe.stealShare(), 0.0))
                .max()
                .orElse(0);
    }

    /** Whether the hypervisor took enough of a machine to move a window's figures. */
    public static boolean hasSteal(List<Measurement> measurements) {
        return stealShare(measurements) >= 0.02;
    }
}

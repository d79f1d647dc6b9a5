package dev.throttlelab.store.result;

import static dev.throttlelab.stats.Aggregates.mapNotNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one trial's agents measured. Its methods are about the first service, and {@link #byService} makes
 * each service the first in turn, so one analysis serves them all.
 *
 * @param windowNanos the measured window; for a lab, its run
 * @param drivers empty for a lab
 * @param services never empty; the first took the load
 * @param autoWarmupNanos how long {@code warmup: auto} took; null for any other warm-up
 * @param autoWarmup what else it did; null too in a run of a release that did not record it
 * @param watched what only {@code watch} measures
 */
public record Measurement(
        long seed,
        long windowNanos,
        long timeoutNanos,
        List<DriverResult> drivers,
        List<ServiceResult> services,
        @Nullable LabResult lab,
        @Nullable Long autoWarmupNanos,
        @Nullable WarmupResult autoWarmup,
        @Nullable Watched watched) {
    /** For each service, this measurement with that service alone. */
    public List<Measurement> byService() {
        return services.stream().map(this::with).toList();
    }

    /** With this as its only service. */
    public Measurement with(ServiceResult only) {
        return new Measurement(
                seed, windowNanos, timeoutNanos, drivers, List.of(only), lab, autoWarmupNanos, autoWarmup, watched);
    }

    public ServiceResult service() {
        return services.get(0);
    }

    /** The counters of those replicas that have any. */
    public List<ProbeResult> probes() {
        return mapNotNull(service().replicas(), ReplicaResult::probe);
    }

    public List<ReplicaResult.Start> starts() {
        return mapNotNull(service().replicas(), ReplicaResult::start);
    }

    public List<TenantResult> tenants() {
        return mapNotNull(service().replicas(), ReplicaResult::tenant);
    }

    public @Nullable Tail tail() {
        return service().tail();
    }

    public @Nullable CpuSegments segments() {
        return service().segments();
    }

    public @Nullable Recording recording() {
        return service().recording();
    }
}

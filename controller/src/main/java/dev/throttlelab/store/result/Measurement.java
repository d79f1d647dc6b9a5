package dev.throttlelab.store.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one trial's agents measured.
 *
 * @param windowNanos the measured window; for a lab, its run
 * @param drivers empty for a lab
 * @param targets one for each replica; empty for a URL
 * @param probes one for each replica, in the same order; empty for a URL with no {@code container} or {@code cgroup}
 * @param tail null for a lab
 * @param segments null without a probe, and in trials from before they existed
 * @param recording as {@code segments}, and also null unless the limit was generous
 * @param autoWarmupNanos how long {@code warmup: auto} took; null for any other warm-up
 * @param tenants one for each replica; null without contention
 * @param watched what only {@code watch} measures
 */
public record Measurement(
        long seed,
        long windowNanos,
        long timeoutNanos,
        List<DriverResult> drivers,
        List<TargetResult> targets,
        List<ProbeResult> probes,
        @Nullable Tail tail,
        @Nullable LabResult lab,
        @Nullable CpuSegments segments,
        @Nullable Recording recording,
        @Nullable Long autoWarmupNanos,
        @Nullable List<TenantResult> tenants,
        @Nullable Watched watched) {
    /** A measurement without the probe's fine samples, as of a lab or from the model. */
    public Measurement(
            long seed,
            long windowNanos,
            long timeoutNanos,
            List<DriverResult> drivers,
            List<TargetResult> targets,
            List<ProbeResult> probes,
            @Nullable Tail tail,
            @Nullable LabResult lab) {
        this(seed, windowNanos, timeoutNanos, drivers, targets, probes, tail, lab, null, null, null, null, null);
    }
}

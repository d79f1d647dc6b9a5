package dev.throttlelab.model.fit;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.plan.Target;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fits a {@link ServiceModel} to measured trials. */
public final class Calibration {
    /** About how many simulations one fit takes. */
    public static final int SIMULATIONS = 80;

    /** The events that each of them needs at most. */
    public static final long EVENTS = 150_000;

    /** A longer recording is the better one, up to this length. */
    private static final long AMPLE_RECORDING_NANOS = 60_000_000_000L;

    private Calibration() {}

    /** The trials that measured CPU per request, least throttled first. */
    public static List<Observation> usable(List<Observation> trials, int cores) {
        return trials.stream()
                .filter(trial -> trial.cpuPerRequestMs() != null && trial.isDescribed(cores))
                .sorted(Comparator.comparingDouble(Observation::throttledShare))
                .toList();
    }

    /** The mean CPU per request beyond the built-in target's burn; for a user's service, all of it. */
    public static long overheadNanos(List<Observation> usable) {
        double nanos = 0;
        long requests = 0;
        for (Observation trial : usable) {
            long burn = trial.cell().target() instanceof Target.BuiltIn builtIn
                    ? builtIn.serve().burnNanos()
                    : 0;
            nanos += trial.counts().scheduled() * (requireNonNull(trial.cpuPerRequestMs()) * 1e6 - burn);
            requests += trial.counts().scheduled();
        }
        return Math.max(0, Math.round(nanos / Math.max(1, requests)));
    }

    /**
     * The service that these trials measured, or null if they do not show its CPU per request.
     *
     * @param events how far to take each simulation
     */
    public static @Nullable ServiceModel service(List<Observation> trials, int cores, long events) {
        if (trials.isEmpty() || !trials.get(0).isDescribed(cores)) {
            return null;
        }
        List<Observation> usable = usable(trials, cores);
        if (usable.isEmpty()) {
            return trials.get(0).cell().target() instanceof Target.BuiltIn builtIn ? ServiceModel.of(builtIn, 0) : null;
        }
        return atCostOf(usable, fit(usable, cores, events));
    }

    /** The trial that shows most of a service: the best recording, or without one the least throttled. */
    public static Observation source(List<Observation> usable) {
        return usable.stream()
                .filter(trial -> trial.measured().recording() != null)
                .min(Comparator.comparingLong((Observation trial) -> -Math.min(
                                AMPLE_RECORDING_NANOS,
                                requireNonNull(trial.measured().recording()).nanos()))
                        .thenComparingDouble(Observation::throttledShare))
                .orElse(usable.get(0));
    }

    /** A service at the CPU per request of its {@link #source}. */
    public static ServiceModel fit(List<Observation> usable, int cores, long events) {
        Observation source = source(usable);
        if (source.measured().recording() != null) {
            // This fit takes few simulations, so it can afford a request for each event.
            return RecordingFit.of(source, cores, events);
        }
        if (source.cell().target() instanceof Target.BuiltIn builtIn) {
            return ServiceModel.of(builtIn, overheadNanos(List.of(source)));
        }
        // The least throttled trial shows a request's own time, and the most throttled how requests compete.
        return LognormalFit.of(
                usable.size() == 1 ? usable : List.of(source, usable.get(usable.size() - 1)), cores, events);
    }

    /** A service made faster or slower, so that it would use as much CPU time in these trials as they measured. */
    public static ServiceModel atCostOf(List<Observation> usable, ServiceModel service) {
        double measured = 0;
        double expected = 0;
        for (Observation trial : usable) {
            measured += trial.counts().scheduled() * requireNonNull(trial.cpuPerRequestMs()) * 1e6;
            // The requests as they were drawn: a few more dear ones than their weight gives would move the scale.
            for (CellSummary.NamedRequest named : trial.summary().byRequest()) {
                expected += named.requests().scheduled() * service.demand().requestNanos(named.name());
            }
            expected += service.demand().backgroundCpus()
                    * trial.measured().windowNanos()
                    * trial.measured().probes().size();
        }
        return expected == 0 ? service : service.with(service.demand().scaled(measured / expected));
    }
}

package dev.throttlelab.model.fit;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.plan.Target;
import dev.throttlelab.stats.Latencies;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fits a {@link ServiceModel} to measured trials. */
public final class Calibration {
    /** About how many simulations one fit takes. */
    public static final int SIMULATIONS = 80;

    private static final double[] SPREADS = {0, 0.15, 0.3, 0.5, 0.8, 1.2, 1.8, 2.6};
    private static final int[] WORKERS = {ServiceModel.UNBOUNDED, 1, 2, 4, 8, 16};
    private static final double[] PERCENTILES = {10, 25, 50, 75, 90, 95, 99};

    /** Higher percentiles are noisier, so they weigh less. */
    private static final double[] WEIGHTS = {4, 4, 4, 2, 1, 0.6, 0.3};

    /** An error of 10 points in the throttled share weighs as much as one of 30% in p90. */
    private static final double THROTTLED_WEIGHT = 3;

    /** A varying wait is tried only if the spread of CPU time is at most this. */
    private static final double MAX_SPREAD_BESIDE_WAIT = 0.8;

    /** It is also tried only if even fast requests wait for this share of their CPU time. */
    private static final double MIN_WAIT_SHARE = 0.1;

    private static final double NORMAL_P90 = 1.2816;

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
        if (trials.get(0).cell().target() instanceof Target.BuiltIn builtIn) {
            return ServiceModel.of(builtIn, overheadNanos(usable));
        }
        return usable.isEmpty() ? null : fit(extremes(usable), cores, events).withCpuNanos(overheadNanos(usable));
    }

    /** The least and the most throttled. The first shows a request's own time, the second how requests compete. */
    private static List<Observation> extremes(List<Observation> usable) {
        return usable.size() == 1 ? usable : List.of(usable.get(0), usable.get(usable.size() - 1));
    }

    /** The spread, waiting time and parallelism that best reproduce these trials, each at its own CPU per request. */
    public static ServiceModel fit(List<Observation> usable, int cores, long events) {
        List<Reference> references = usable.stream()
                .map(trial -> new Reference(trial, cores, events))
                .toList();
        int cpus = references.stream()
                .mapToInt(reference -> reference.scenario.cpus())
                .max()
                .orElseThrow();
        List<Fit> fits = new ArrayList<>();
        for (int workers : WORKERS) {
            if (workers == ServiceModel.UNBOUNDED || workers < Math.max(2, cpus)) {
                Arrays.stream(SPREADS).forEach(spread -> fits.addAll(Fit.of(references, spread, workers)));
            }
        }
        return Collections.min(fits, Comparator.comparingDouble(Fit::loss)).service;
    }

    private record Fit(ServiceModel service, double loss) {
        /** One with a constant wait, and one with a varying wait where slower requests seem to have waited longer. */
        static List<Fit> of(List<Reference> references, double spread, int workers) {
            Reference leastThrottled = references.get(0);
            ServiceModel shape = new ServiceModel(leastThrottled.cpuNanos, spread, 0, workers, true);
            List<SimulatedFigures> simulated = simulate(references, shape);
            double leastMs = Math.max(0, leastThrottled.unexplainedMs(simulated.get(0), 10));
            Fit constant = new Fit(shape.withWait(Math.round(leastMs * 1e6), 0), loss(references, simulated, leastMs));

            double medianMs = leastThrottled.unexplainedMs(simulated.get(0), 50);
            double highMs = leastThrottled.unexplainedMs(simulated.get(0), 90);
            if (spread > MAX_SPREAD_BESIDE_WAIT
                    || leastMs * 1e6 < MIN_WAIT_SHARE * leastThrottled.cpuNanos
                    || medianMs <= leastMs
                    || highMs <= medianMs) {
                return List.of(constant);
            }
            double variance = Math.pow(Math.log(highMs / medianMs) / NORMAL_P90, 2);
            ServiceModel varying = shape.withWait(
                    Math.round(medianMs * 1e6 * Math.exp(variance / 2)), Math.sqrt(Math.expm1(variance)));
            return List.of(constant, new Fit(varying, loss(references, simulate(references, varying), 0)));
        }

        private static List<SimulatedFigures> simulate(List<Reference> references, ServiceModel service) {
            return references.stream()
                    .map(reference -> reference.simulate(service))
                    .toList();
        }

        private static double loss(List<Reference> references, List<SimulatedFigures> simulated, double waitMs) {
            return IntStream.range(0, references.size())
                    .mapToDouble(i -> references.get(i).loss(simulated.get(i), waitMs))
                    .sum();
        }
    }

    private static final class Reference {
        final Scenario scenario;
        final long cpuNanos;
        final Latencies latencies;
        final double throttledShare;

        Reference(Observation trial, int cores, long events) {
            cpuNanos = overheadNanos(List.of(trial));
            scenario = trial.scenario(cores).within(events, cpuNanos);
            latencies = TrialLatencies.of(List.of(trial.trial()));
            throttledShare = trial.throttledShare();
        }

        SimulatedFigures simulate(ServiceModel shape) {
            return new SimulatedFigures(scenario, shape.withCpuNanos(cpuNanos), 0.5);
        }

        /** What a percentile took beyond what CPU time explains. */
        double unexplainedMs(SimulatedFigures simulated, double percentile) {
            return latencies.percentileMs(percentile) - simulated.latencyMs(percentile);
        }

        double loss(SimulatedFigures simulated, double waitMs) {
            double loss = Math.pow(THROTTLED_WEIGHT * (simulated.throttledShare() - throttledShare), 2);
            for (int i = 0; i < PERCENTILES.length; i++) {
                loss += WEIGHTS[i]
                        * Math.pow(
                                Math.log((simulated.latencyMs(PERCENTILES[i]) + waitMs + 0.01)
                                        / (latencies.percentileMs(PERCENTILES[i]) + 0.01)),
                                2);
            }
            // Under throttling, one burst of arrivals moves every percentile.
            return loss / (1 + 20 * throttledShare);
        }
    }
}

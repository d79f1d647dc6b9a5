package dev.throttlelab.capacity;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.Latencies;
import dev.throttlelab.plan.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Learns a service from measured trials. */
final class Calibration {
    /** About how many simulations one fit takes. */
    static final int SIMULATIONS = 60;

    private static final double[] SPREADS = {0, 0.15, 0.3, 0.5, 0.8, 1.2, 1.8, 2.6};
    private static final int[] WORKERS = {Service.UNBOUNDED, 1, 2, 4, 8, 16};
    private static final double[] PERCENTILES = {10, 25, 50, 75, 90, 95, 99};

    /** Luck moves a percentile more the further out it lies, so it weighs less. */
    private static final double[] WEIGHTS = {4, 4, 4, 2, 1, 0.6, 0.3};

    /** An error of 10 points in the throttled share weighs as much as one of 30% in p90. */
    private static final double THROTTLED_WEIGHT = 3;

    private Calibration() {}

    /** The trials that say what a request costs, least throttled first. */
    static List<Observation> telling(List<Observation> trials, int cores) {
        return trials.stream()
                .filter(trial -> trial.cpuPerRequestMs() != null && trial.isDescribed(cores))
                .sorted(Comparator.comparingDouble(Observation::throttledShare))
                .toList();
    }

    /** The mean over all requests of what one cost beyond its burn; all of its cost, for a user's service. */
    static long overheadNanos(List<Observation> telling) {
        double nanos = 0;
        long requests = 0;
        for (Observation trial : telling) {
            long burn = trial.cell().target() instanceof Target.BuiltIn builtIn
                    ? builtIn.serve().burnNanos()
                    : 0;
            nanos += trial.counts().scheduled() * (requireNonNull(trial.cpuPerRequestMs()) * 1e6 - burn);
            requests += trial.counts().scheduled();
        }
        return Math.max(0, Math.round(nanos / Math.max(1, requests)));
    }

    /**
     * The service that these trials measured, or null if they do not tell.
     *
     * @param events how far to take each simulation
     */
    static @Nullable Service service(List<Observation> trials, int cores, long events) {
        if (trials.isEmpty() || !trials.get(0).isDescribed(cores)) {
            return null;
        }
        List<Observation> telling = telling(trials, cores);
        if (trials.get(0).cell().target() instanceof Target.BuiltIn builtIn) {
            return Service.of(builtIn, overheadNanos(telling));
        }
        return telling.isEmpty() ? null : fit(ends(telling), cores, events).withCpuNanos(overheadNanos(telling));
    }

    /** The least and the most throttled. The first shows a request's own time, the second how requests compete. */
    private static List<Observation> ends(List<Observation> telling) {
        return telling.size() == 1 ? telling : List.of(telling.get(0), telling.get(telling.size() - 1));
    }

    /** The spread, waiting time and parallelism that best reproduce these trials, each at its own CPU a request. */
    static Service fit(List<Observation> telling, int cores, long events) {
        List<Reference> references = telling.stream()
                .map(trial -> new Reference(trial, cores, events))
                .toList();
        int cpus = references.stream()
                .mapToInt(reference -> reference.scenario.cpus())
                .max()
                .orElseThrow();
        List<Fit> fits = new ArrayList<>();
        for (int workers : WORKERS) {
            if (workers == Service.UNBOUNDED || workers < Math.max(2, cpus)) {
                Arrays.stream(SPREADS).forEach(spread -> fits.add(Fit.of(references, spread, workers)));
            }
        }
        return Collections.min(fits, Comparator.comparingDouble(Fit::loss)).service;
    }

    private record Fit(Service service, double loss) {
        static Fit of(List<Reference> references, double spread, int workers) {
            Service shape = new Service(0, spread, 0, workers, true);
            List<Figures> simulated = references.stream()
                    .map(reference -> reference.simulate(shape))
                    .toList();
            // What the faster requests of the least throttled trial took, beyond what CPU time explains.
            double waitMs = Math.max(
                    0, references.get(0).latenciesMs.get(0) - simulated.get(0).latencyMs(PERCENTILES[0]));
            double loss = IntStream.range(0, references.size())
                    .mapToDouble(i -> references.get(i).loss(simulated.get(i), waitMs))
                    .sum();
            return new Fit(
                    new Service(references.get(0).cpuNanos, spread, Math.round(waitMs * 1e6), workers, true), loss);
        }
    }

    private static final class Reference {
        final Scenario scenario;
        final long cpuNanos;
        final List<Double> latenciesMs;
        final double throttledShare;

        Reference(Observation trial, int cores, long events) {
            cpuNanos = overheadNanos(List.of(trial));
            scenario = trial.scenario(cores).within(events, cpuNanos);
            latenciesMs = Arrays.stream(PERCENTILES)
                    .mapToObj(Latencies.of(List.of(trial.trial()))::percentileMs)
                    .toList();
            throttledShare = trial.throttledShare();
        }

        Figures simulate(Service shape) {
            return new Figures(scenario, shape.withCpuNanos(cpuNanos), 0.5);
        }

        double loss(Figures simulated, double waitMs) {
            double loss = Math.pow(THROTTLED_WEIGHT * (simulated.throttledShare() - throttledShare), 2);
            for (int i = 0; i < PERCENTILES.length; i++) {
                loss += WEIGHTS[i]
                        * Math.pow(
                                Math.log((simulated.latencyMs(PERCENTILES[i]) + waitMs + 0.01)
                                        / (latenciesMs.get(i) + 0.01)),
                                2);
            }
            // Under throttling, one unlucky stretch moves every percentile.
            return loss / (1 + 20 * throttledShare);
        }
    }
}

package dev.throttlelab.model.fit;

import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary.NamedRequest;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.demand.Workers;
import dev.throttlelab.model.LognormalDemand;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.stats.Latencies;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Learns a service from trials that have no recording, by trying shapes until its latencies are like theirs. */
final class LognormalFit {
    private static final double[] SPREADS = {0, 0.15, 0.3, 0.5, 0.8, 1.2, 1.8, 2.6};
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

    private LognormalFit() {}

    /** The costs, waiting time and parallelism that best reproduce these trials, each at its own CPU per request. */
    static ServiceModel of(List<Observation> usable, int cores, long events) {
        List<Reference> references = usable.stream()
                .map(trial -> new Reference(trial, cores, events))
                .toList();
        int cpus = references.stream()
                .mapToInt(reference -> reference.scenario.cpus())
                .max()
                .orElseThrow();
        List<Fit> fits = new ArrayList<>();
        for (Map<String, Double> costs : costsToTry(usable.get(0))) {
            for (int workers : Workers.countsOn(cpus)) {
                for (double spread : SPREADS) {
                    LognormalDemand shape = new LognormalDemand(references.get(0).cpuNanos, spread, 0, 0, costs);
                    fits.addAll(Fit.of(references, shape, workers));
                }
            }
        }
        return Collections.min(fits, Comparator.comparingDouble(Fit::loss)).service;
    }

    /** The estimated cost of each name. Failing that, costs may follow latency, or be all alike. */
    private static List<Map<String, Double>> costsToTry(Observation trial) {
        List<NamedRequest> named = trial.summary().byRequest().stream()
                .filter(request -> request.latencyMs() != null)
                .toList();
        if (named.size() < 2) {
            return List.of(Map.of());
        }
        return named.stream().allMatch(request -> request.cpuMs() != null)
                ? List.of(relative(named, request -> requireNonNull(request.cpuMs())))
                : List.of(Map.of(), likeLatencies(named, requireNonNull(trial.cpuPerRequestMs())));
    }

    /** CPU time that the median latencies have no room for was spent beside the requests, and is shared equally. */
    private static Map<String, Double> likeLatencies(List<NamedRequest> named, double cpuMs) {
        ToDoubleFunction<NamedRequest> median =
                request -> requireNonNull(request.latencyMs()).p50();
        double besideMs = Math.max(0, cpuMs - mean(named, median));
        return relative(named, request -> median.applyAsDouble(request) + besideMs);
    }

    private static Map<String, Double> relative(List<NamedRequest> named, ToDoubleFunction<NamedRequest> cost) {
        double mean = mean(named, cost);
        return named.stream()
                .collect(Collectors.toMap(NamedRequest::name, request -> cost.applyAsDouble(request) / mean));
    }

    private static double mean(List<NamedRequest> named, ToDoubleFunction<NamedRequest> value) {
        return named.stream()
                        .mapToDouble(request -> request.requests().scheduled() * value.applyAsDouble(request))
                        .sum()
                / sumOf(named, request -> request.requests().scheduled());
    }

    private record Fit(ServiceModel service, double loss) {
        /** One with a constant wait, and one with a varying wait where slower requests seem to have waited longer. */
        static List<Fit> of(List<Reference> references, LognormalDemand demand, int workers) {
            Reference leastThrottled = references.get(0);
            ServiceModel shape = new ServiceModel(demand, workers, true);
            List<SimulatedFigures> simulated = simulate(references, shape);
            double leastMs = Math.max(0, leastThrottled.unexplainedMs(simulated.get(0), 10));
            Fit constant = new Fit(
                    shape.with(demand.withWait(Math.round(leastMs * 1e6), 0)), loss(references, simulated, leastMs));

            double medianMs = leastThrottled.unexplainedMs(simulated.get(0), 50);
            double highMs = leastThrottled.unexplainedMs(simulated.get(0), 90);
            if (demand.spread() > MAX_SPREAD_BESIDE_WAIT
                    || leastMs * 1e6 < MIN_WAIT_SHARE * leastThrottled.cpuNanos
                    || medianMs <= leastMs
                    || highMs <= medianMs) {
                return List.of(constant);
            }
            double variance = Math.pow(Math.log(highMs / medianMs) / NORMAL_P90, 2);
            ServiceModel varying = shape.with(demand.withWait(
                    Math.round(medianMs * 1e6 * Math.exp(variance / 2)), Math.sqrt(Math.expm1(variance))));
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
            cpuNanos = Calibration.overheadNanos(List.of(trial));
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

package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.cell.CostScope;
import dev.throttlelab.demand.CpuCosts;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A positive figure on one side of a comparison.
 *
 * @param trials its value in each start of the target; NaN where a start did not measure it
 * @param whole its value over all of them
 * @param samplingVariance of its logarithm in one trial, from having only so many requests
 */
record Sample(List<Double> trials, double whole, boolean lowerBound, double samplingVariance) {
    private static final double MIN_LATENCY_MS = 0.001;

    /** The least standard deviation of a percentile's logarithm, times the root of the number of requests. */
    private static final double MEDIAN_SPREAD = 0.5;

    private static final double TAIL_SPREAD = 2;
    private static final double MAX_LEAST_VARIANCE = 0.5;

    static Sample of(List<List<Measurement>> starts, ToDoubleFunction<List<Measurement>> figure) {
        return new Sample(
                starts.stream().map(figure::applyAsDouble).toList(), figure.applyAsDouble(merged(starts)), false, 0);
    }

    static Sample ofPercentile(
            List<List<Measurement>> starts, Function<List<Measurement>, Latencies> read, double percentile) {
        Latencies all = read.apply(merged(starts));
        double requests = Math.max(1, (double) all.count() / starts.size());
        // Two standard errors of the rank, which near a cliff in the latencies span that cliff.
        double ranks = 2 * Math.sqrt(percentile * (100 - percentile) / requests);
        double value = latencyMs(all, percentile);
        double reach = Math.log(latencyMs(all, Math.min(100, percentile + ranks)) / value) / 2;
        double least = Math.pow(percentile > 50 ? TAIL_SPREAD : MEDIAN_SPREAD, 2) / requests;
        return new Sample(
                starts.stream()
                        .map(start -> latencyMs(read.apply(start), percentile))
                        .toList(),
                value,
                all.count() > 0 && all.isLowerBound(percentile),
                Math.max(reach * reach, Math.min(MAX_LEAST_VARIANCE, least)));
    }

    /** Gives the CPU time of a named request, from one regression for each start and one for all of them. */
    static Function<String, Sample> ofCosts(List<List<Measurement>> starts, CostScope scope) {
        List<CpuCosts> byStart = starts.stream().map(scope::costs).toList();
        CpuCosts all = scope.costs(merged(starts));
        CpuCosts.Estimate withheld = new CpuCosts.Estimate(Double.NaN, Double.NaN);
        return name -> {
            CpuCosts.Estimate whole = all.requestMs().getOrDefault(name, withheld);
            return new Sample(
                    byStart.stream()
                            .map(costs -> costs.requestMs()
                                    .getOrDefault(name, withheld)
                                    .value())
                            .toList(),
                    whole.value(),
                    false,
                    Math.pow(whole.standardError() / whole.value(), 2) * starts.size());
        };
    }

    static List<Measurement> merged(List<List<Measurement>> starts) {
        return starts.stream().flatMap(List::stream).toList();
    }

    /** The logarithms of the trials that have a value. With a partner, only of those that it has a value for too. */
    double[] logs(@Nullable Sample partner) {
        return IntStream.range(0, trials.size())
                .filter(i -> trials.get(i) > 0 && (partner == null || partner.trials.get(i) > 0))
                .mapToDouble(i -> Math.log(trials.get(i)))
                .toArray();
    }

    private static double latencyMs(Latencies latencies, double percentile) {
        return latencies.count() == 0 ? Double.NaN : Math.max(MIN_LATENCY_MS, latencies.percentileMs(percentile));
    }
}

package dev.throttlelab.analysis.chart;

import static dev.throttlelab.stats.Aggregates.mapNotNull;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cell's valid trials step by step, laid end to end on one axis of seconds. A step is a second, or several merged
 * where there would be too many; it never spans two trials.
 *
 * @param seconds the length of the axis
 * @param quotaCpus of all replicas together; null without a quota
 */
public record Timeline(
        List<TrialSteps> trials,
        double seconds,
        int stepSeconds,
        @Nullable Double quotaCpus) {
    private static final double SECOND = 1e9;

    /** One trial's steps. */
    public record TrialSteps(double startSeconds, List<Step> steps) {}

    /**
     * One step, by the time of its middle. What was not measured in it is null.
     *
     * @param rate the requests that fell due, per second
     * @param cpus the mean use of all replicas together
     * @param throttledShare of periods
     * @param frozenShare of the replicas' time
     */
    public record Step(
            double seconds,
            @Nullable Double rate,
            @Nullable Percentile p50,
            @Nullable Percentile p99,
            @Nullable Double cpus,
            @Nullable Double throttledShare,
            @Nullable Double frozenShare) {}

    /** Has at most {@code maxSteps} steps, and one more for each trial whose length is not a whole number of them. */
    public static Timeline of(List<Trial> trials, int maxSteps) {
        List<Measurement> valid = Measurements.valid(trials);
        int seconds = valid.stream().mapToInt(Timeline::wholeSeconds).sum();
        int stepSeconds = Math.max(1, (seconds + maxSteps - 1) / maxSteps);
        List<TrialSteps> all = new ArrayList<>();
        double start = 0;
        for (Measurement measured : valid) {
            all.add(new TrialSteps(start, steps(measured, start, stepSeconds)));
            start += measured.windowNanos() / SECOND;
        }
        return new Timeline(List.copyOf(all), start, stepSeconds, valid.isEmpty() ? null : quota(valid.get(0)));
    }

    private static int wholeSeconds(Measurement measured) {
        return (int) Math.ceil(measured.windowNanos() / SECOND);
    }

    private static List<Step> steps(Measurement measured, double start, int stepSeconds) {
        List<Latencies> bySteps = TrialLatencies.bySteps(measured, stepSeconds);
        boolean limited = quota(measured) != null;
        List<Step> steps = new ArrayList<>();
        for (int from = 0; from < wholeSeconds(measured); from += stepSeconds) {
            int first = from;
            double length = Math.min(stepSeconds, measured.windowNanos() / SECOND - from);

            // Counters advance once per kernel tick, so a very short step would show a false spike.
            List<ProbeResult.Second> counters = measured.probes().stream()
                    .filter(probe -> length >= 0.5)
                    .flatMap(probe -> probe.seconds().stream().skip(first).limit(stepSeconds))
                    .toList();
            ProbeResult.Second sum = ProbeResult.Second.sum(counters);
            double nanos = counters.isEmpty() ? 0 : length * SECOND;
            steps.add(new Step(
                    start + from + length / 2,
                    steps.size() < bySteps.size() ? bySteps.get(steps.size()).count() / length : null,
                    percentile(bySteps, steps.size(), 50),
                    percentile(bySteps, steps.size(), 99),
                    share(sum.usageNanos(), nanos),
                    limited ? share(sum.throttledPeriods(), sum.periods()) : null,
                    share(sum.frozenNanos(), nanos * measured.probes().size())));
        }
        return List.copyOf(steps);
    }

    private static @Nullable Percentile percentile(List<Latencies> bySteps, int step, double percentile) {
        return step < bySteps.size() && bySteps.get(step).count() > 0
                ? Percentile.of(bySteps.get(step), percentile)
                : null;
    }

    private static @Nullable Double share(@Nullable Long part, @Nullable Number whole) {
        return part == null || whole == null || whole.doubleValue() == 0 ? null : part / whole.doubleValue();
    }

    private static @Nullable Double quota(Measurement measured) {
        List<Double> quotas =
                mapNotNull(measured.probes(), probe -> probe.limits().quotaCpus());
        return quotas.size() < measured.probes().size()
                ? null
                : quotas.stream().reduce(Double::sum).orElse(null);
    }
}

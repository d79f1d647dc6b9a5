package dev.throttlelab.analysis.trial;

import static dev.throttlelab.stats.Aggregates.maxOf;
import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads the latency histograms that trials store. */
public final class TrialLatencies {
    private TrialLatencies() {}

    /** All requests of the valid trials among these. */
    public static Latencies of(List<Trial> trials) {
        return measured(Measurements.valid(trials));
    }

    public static Latencies measured(List<Measurement> measurements) {
        return named(measurements, name -> true);
    }

    /** The requests that a goal is about. */
    public static Latencies boundedBy(Goal goal, List<Measurement> measurements) {
        return named(measurements, name -> goal.request() == null || name.equals(goal.request()));
    }

    public static Latencies named(List<Measurement> measurements, Predicate<String> name) {
        List<DriverResult.Request> requests = Measurements.requests(measurements).stream()
                .filter(request -> name.test(request.name()))
                .toList();
        return Latencies.decode(
                requests.stream().map(DriverResult.Request::okLatency).toList(),
                sumOf(requests, request -> request.counts().scheduled()),
                measurements.stream().mapToLong(Measurement::timeoutNanos).min().orElse(0));
    }

    /** The requests that fell due in each second of a trial, over all its drivers. */
    public static List<Latencies> bySecond(Measurement measured) {
        return bySteps(measured, 1);
    }

    /** As {@link #bySecond}, with {@code stepSeconds} seconds merged into each step. */
    public static List<Latencies> bySteps(Measurement measured, int stepSeconds) {
        long length = maxOf(measured.drivers(), driver -> driver.seconds().size());
        return IntStream.iterate(0, from -> from < length, from -> from + stepSeconds)
                .mapToObj(from -> measured.drivers().stream()
                        .flatMap(driver -> driver.seconds().stream().skip(from).limit(stepSeconds))
                        .toList())
                .map(seconds -> Latencies.decode(
                        seconds.stream().map(DriverResult.Second::okLatency).toList(),
                        sumOf(seconds, DriverResult.Second::scheduled),
                        measured.timeoutNanos()))
                .toList();
    }
}

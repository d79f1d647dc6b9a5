package dev.throttlelab.analysis.trial;

import static dev.throttlelab.stats.Aggregates.maxOf;
import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the latency histograms that trials store. */
public final class TrialLatencies {
    private TrialLatencies() {}

    /** All requests of the valid trials among these. */
    public static Latencies of(List<Trial> trials) {
        return measured(Measurements.valid(trials));
    }

    public static Latencies measured(List<Measurement> measurements) {
        return named(measurements, null);
    }

    /** The requests or journeys that a goal is about. */
    public static Latencies boundedBy(Goal goal, List<Measurement> measurements) {
        return named(measurements, goal.request());
    }

    /** The requests of a name, or if there are none its whole journeys. Without a name, all requests. */
    public static Latencies named(List<Measurement> measurements, @Nullable String name) {
        List<DriverResult.Request> requests = Stream.of(
                        Measurements.requests(measurements), Measurements.journeys(measurements))
                .map(all -> all.stream()
                        .filter(each -> name == null || each.name().equals(name))
                        .toList())
                .filter(own -> !own.isEmpty())
                .findFirst()
                .orElse(List.of());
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

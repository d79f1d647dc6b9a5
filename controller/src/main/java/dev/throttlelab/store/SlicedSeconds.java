package dev.throttlelab.store;

import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.ProbeResult;
import java.util.List;
import java.util.function.Function;

/** Joins {@link Slices} into the seconds that a trial stores. A second of several slices keeps them as its parts. */
public final class SlicedSeconds {
    private SlicedSeconds() {}

    public static List<DriverResult.Second> ofDriver(Slices slices, List<DriverResult.Second> values) {
        return join(
                slices,
                values,
                parts -> new DriverResult.Second(
                        sumOf(parts, DriverResult.Second::scheduled),
                        sumOf(parts, DriverResult.Second::ok),
                        Histograms.encode(Histograms.merge(mapNotNull(parts, DriverResult.Second::okLatency))),
                        parts));
    }

    public static List<ProbeResult.Second> ofProbe(Slices slices, List<ProbeResult.Second> values) {
        return join(slices, values, ProbeResult.Second::sum);
    }

    private static <T> List<T> join(Slices slices, List<T> values, Function<List<T>, T> sum) {
        return slices.bySecond(values).stream()
                .map(parts -> parts.size() == 1 ? parts.get(0) : sum.apply(List.copyOf(parts)))
                .toList();
    }
}

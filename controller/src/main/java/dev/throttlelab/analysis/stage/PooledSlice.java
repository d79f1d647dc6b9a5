package dev.throttlelab.analysis.stage;

import static dev.throttlelab.stats.Aggregates.groupBy;
import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of one stage, with what every trial, cycle, driver and replica measured in it.
 *
 * @param stage its position in the plan, from 0
 * @param startNanos from the start of the first stage
 * @param rate the planned rate in its middle
 * @param measuredNanos its length, summed over trials and cycles
 */
public record PooledSlice(
        int stage,
        long startNanos,
        double rate,
        long measuredNanos,
        long timeoutNanos,
        List<DriverResult.Second> requests,
        List<ProbeResult.Second> counters) {

    /** The slices of one cycle of the stages, in order. */
    public static List<PooledSlice> allOf(LoadProfile profile, List<Measurement> measurements) {
        List<PooledSlice> all = measurements.stream()
                .flatMap(measured -> of(profile, measured).stream())
                .sorted(Comparator.comparingLong(PooledSlice::startNanos))
                .toList();
        return groupBy(all, PooledSlice::startNanos).values().stream()
                .map(PooledSlice::merge)
                .toList();
    }

    /** Slices of one stage as one, which has the start and the rate of the first. */
    public static PooledSlice merge(List<PooledSlice> slices) {
        PooledSlice first = slices.get(0);
        return new PooledSlice(
                first.stage,
                first.startNanos,
                first.rate,
                sumOf(slices, PooledSlice::measuredNanos),
                first.timeoutNanos,
                slices.stream().flatMap(slice -> slice.requests.stream()).toList(),
                slices.stream().flatMap(slice -> slice.counters.stream()).toList());
    }

    /** Each stage as one slice. */
    public static List<PooledSlice> byStage(List<PooledSlice> slices) {
        return groupBy(slices, PooledSlice::stage).values().stream()
                .map(PooledSlice::merge)
                .toList();
    }

    public long scheduled() {
        return sumOf(requests, DriverResult.Second::scheduled);
    }

    public Latencies latencies() {
        return Latencies.decode(mapNotNull(requests, DriverResult.Second::okLatency), scheduled(), timeoutNanos);
    }

    long periods() {
        return sumOf(counters, each -> requireNonNullElse(each.periods(), 0L));
    }

    long throttledPeriods() {
        return sumOf(counters, each -> requireNonNullElse(each.throttledPeriods(), 0L));
    }

    private static List<PooledSlice> of(LoadProfile profile, Measurement measured) {
        List<List<DriverResult.Second>> drivers =
                mapNotNull(measured.drivers(), driver -> sliced(driver.seconds(), DriverResult.Second::parts));
        List<List<ProbeResult.Second>> probes =
                mapNotNull(measured.probes(), probe -> sliced(probe.seconds(), ProbeResult.Second::parts));
        Slices cuts = profile.slices();
        List<Stage> stages = profile.stages();
        long cycleNanos = sumOf(stages, Stage::durationNanos);
        List<PooledSlice> slices = new ArrayList<>();
        int position = 0;
        long stageStart = 0;
        for (long from = 0; from < measured.windowNanos(); from = cuts.endAt(from)) {
            if (from == stageStart + stages.get(position).durationNanos()) {
                stageStart = from;
                position = (position + 1) % stages.size();
            }
            long length = Math.min(cuts.endAt(from), measured.windowNanos()) - from;
            slices.add(new PooledSlice(
                    position,
                    from % cycleNanos,
                    stages.get(position).rateAt(from - stageStart + length / 2),
                    length,
                    measured.timeoutNanos(),
                    column(drivers, slices.size()),
                    column(probes, slices.size())));
        }
        return slices;
    }

    private static <T> List<T> sliced(List<T> seconds, Function<T, @Nullable List<T>> parts) {
        return seconds.stream()
                .flatMap(second -> requireNonNullElse(parts.apply(second), List.of(second)).stream())
                .toList();
    }

    private static <T> List<T> column(List<List<T>> rows, int index) {
        return mapNotNull(rows, row -> index < row.size() ? row.get(index) : null);
    }
}

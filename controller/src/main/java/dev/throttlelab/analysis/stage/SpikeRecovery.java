package dev.throttlelab.analysis.stage;

import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.api.load.Stage;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How long latency stayed high after a spike: a rise in the planned rate that falls back to a rate which then holds.
 *
 * @param stage the spike's highest stage, counted from 1
 * @param afterMs from when the rate had fallen back until latency was normal, to the second; null if it never was
 * @param watchedMs how long the rate then stayed down
 */
public record SpikeRecovery(
        int stage, double peakRate, @Nullable Double afterMs, double watchedMs) {
    /** Latency must stay normal for this long, or for as long as the rate stays down. */
    private static final long NORMAL_NANOS = 2_000_000_000L;

    /** One for each spike that has an earlier, lower stage to show what normal latency is. */
    public static List<SpikeRecovery> allOf(List<Stage> stages, List<PooledSlice> slices) {
        List<PooledSlice> byStage = PooledSlice.byStage(slices);
        List<SpikeRecovery> recoveries = new ArrayList<>();
        int peak = 0;
        for (int i = 1; i < byStage.size(); i++) {
            Stage stage = stages.get(i);
            Stage highest = stages.get(peak);
            if (stage.holds() && stage.toRate() < highest.peakRate() && hasFallen(stages, i)) {
                int end = endOfLull(stages, i);
                int spike = peak;
                List<PooledSlice> after = between(slices, i, end);
                double watchedMs = sumOf(stages.subList(i, end), Stage::durationNanos) / 1e6;
                reference(stages, byStage.subList(0, spike), highest.peakRate(), stage.toRate())
                        .ifPresent(normal -> recoveries.add(new SpikeRecovery(
                                spike + 1, NumberFormats.tidy(highest.peakRate()), afterMs(after, normal), watchedMs)));
                i = end - 1;
                peak = i;
            } else if (stage.peakRate() > highest.peakRate()) {
                peak = i;
            }
        }
        return recoveries;
    }

    private static boolean hasFallen(List<Stage> stages, int stage) {
        return stages.get(stage).toRate() < stages.get(stage - 1).peakRate();
    }

    /** The first stage after this one in which the rate rises again. */
    private static int endOfLull(List<Stage> stages, int first) {
        int end = first + 1;
        while (end < stages.size()
                && stages.get(end).peakRate() <= stages.get(end - 1).toRate()) {
            end++;
        }
        return end;
    }

    private static List<PooledSlice> between(List<PooledSlice> slices, int first, int end) {
        return slices.stream()
                .filter(slice -> slice.stage() >= first && slice.stage() < end)
                .toList();
    }

    /** The earlier stage whose rate is nearest to the one after the spike. The first of equals has seen fewest spikes. */
    private static Optional<Latencies> reference(
            List<Stage> stages, List<PooledSlice> earlier, double peakRate, double rateAfter) {
        return earlier.stream()
                .filter(each -> each.scheduled() > 0 && stages.get(each.stage()).peakRate() < peakRate)
                .min(Comparator.comparingDouble(
                        each -> Math.abs(stages.get(each.stage()).meanRate() - rateAfter)))
                .map(PooledSlice::latencies);
    }

    private static @Nullable Double afterMs(List<PooledSlice> after, Latencies normal) {
        // The p99 allows for a mix with a few slow requests, which can make up a tenth of a single second.
        double limitMs = Math.max(2 * normal.percentileMs(90), normal.isLowerBound(99) ? 0 : normal.percentileMs(99));
        Long normalSince = null;
        for (PooledSlice slice : after) {
            if (normalSince != null && slice.startNanos() - normalSince >= NORMAL_NANOS) {
                break;
            } else if (isSlow(slice, limitMs)) {
                normalSince = null;
            } else if (normalSince == null) {
                normalSince = slice.startNanos();
            }
        }
        return normalSince == null ? null : (normalSince - after.get(0).startNanos()) / 1e6;
    }

    /** With no request to go by, a target that is still mostly throttled is working off a backlog. */
    private static boolean isSlow(PooledSlice slice, double limitMs) {
        if (slice.scheduled() == 0) {
            return 2 * slice.throttledPeriods() > slice.periods();
        }
        Latencies latencies = slice.latencies();
        return latencies.isLowerBound(90) || latencies.percentileMs(90) > limitMs;
    }
}

package dev.throttlelab.analysis.stage;

import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.api.load.Stage;
import dev.throttlelab.diagnostic.Worded;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where in a staged load sustained throttling began. The last three components are null if it never did.
 *
 * @param stage counted from 1
 * @param rate the planned requests per second there
 * @param atMs from the window's opening
 */
public record ThrottlingOnset(
        Kind kind,
        @Nullable Integer stage,
        @Nullable Double rate,
        @Nullable Double atMs) {
    /** Throttling is sustained above this share of periods. */
    public static final double SUSTAINED_SHARE = 0.05;

    /** How many throttled periods, beyond that share, each replica must add up in each trial. Fewer are strays. */
    private static final double MIN_EXCESS_PERIODS = 2;

    /** On a ramp, the share must hold for this long, or for this part of the ramp if that is longer. */
    private static final long MIN_RAMP_NANOS = 5_000_000_000L;

    private static final int RAMP_PARTS = 10;

    /** {@code FROM_START} says that throttling may begin at a lower rate than any that was sent. */
    public enum Kind implements Worded {
        NEVER,
        FROM_START,
        BEGAN
    }

    public static ThrottlingOnset of(List<Stage> stages, List<PooledSlice> slices) {
        PooledSlice firstLoaded =
                slices.stream().filter(slice -> slice.rate() > 0).findFirst().orElse(null);
        for (int i = 0; firstLoaded != null && i < slices.size(); i++) {
            PooledSlice slice = slices.get(i);
            if (slice.startNanos() < firstLoaded.startNanos() || !addsUp(slices, i)) {
                continue;
            }
            PooledSlice cause = i > 0 && followsHigherStage(slices.get(i - 1), slice) ? slices.get(i - 1) : slice;
            Stage stage = stages.get(cause.stage());
            if (cause.stage() != slice.stage() || lasts(stage, slice, slices)) {
                boolean fromStart = cause.stage() == firstLoaded.stage()
                        && (stage.holds() || cause.startNanos() == firstLoaded.startNanos());
                return new ThrottlingOnset(
                        fromStart ? Kind.FROM_START : Kind.BEGAN,
                        cause.stage() + 1,
                        NumberFormats.tidy(cause.rate()),
                        cause.startNanos() / 1e6);
            }
        }
        return new ThrottlingOnset(Kind.NEVER, null, null, null);
    }

    /** A cumulative sum: whether the throttled periods beyond the sustained share reach the minimum before they run out. */
    private static boolean addsUp(List<PooledSlice> slices, int from) {
        // Every trial, cycle and replica has the first slice.
        int series = slices.get(0).counters().size();
        double excess = 0;
        for (PooledSlice slice : slices.subList(from, slices.size())) {
            excess += slice.throttledPeriods() - SUSTAINED_SHARE * slice.periods();
            if (excess <= 0 || excess >= MIN_EXCESS_PERIODS * series) {
                return excess > 0;
            }
        }
        return false;
    }

    /** The kernel counts a period when it ends, so a short spike's throttling can show only in the next stage. */
    private static boolean followsHigherStage(PooledSlice before, PooledSlice slice) {
        return before.stage() != slice.stage() && before.rate() > slice.rate();
    }

    /** One cluster of throttled periods says little about a rate, so the share must hold for longer. */
    private static boolean lasts(Stage stage, PooledSlice from, List<PooledSlice> slices) {
        long until = from.startNanos() + Math.max(MIN_RAMP_NANOS, stage.durationNanos() / RAMP_PARTS);
        List<PooledSlice> span = slices.stream()
                .filter(slice -> slice.stage() == from.stage())
                .filter(slice ->
                        stage.holds() || (slice.startNanos() >= from.startNanos() && slice.startNanos() < until))
                .toList();
        return sumOf(span, PooledSlice::throttledPeriods) > SUSTAINED_SHARE * sumOf(span, PooledSlice::periods);
    }
}

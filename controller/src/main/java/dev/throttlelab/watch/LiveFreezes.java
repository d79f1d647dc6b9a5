package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.Samples;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.timeline.CounterSample;
import java.util.ArrayList;
import java.util.List;

/** Finds the freezes in one turn of fine samples as they come, and keeps only the last few seconds of those. */
final class LiveFreezes {
    /** A freeze is judged by the usage that follows it, so the latest samples wait for the next ones. */
    private static final long TRAIL_NANOS = 100_000_000;

    private static final int LEAD_PERIODS = 10;

    /** What some samples add to a tally, and their freezes up to a time, on the samples' clock. */
    record Found(Tally tally, List<TimeSpan> freezes, long untilNanos, long activeSamples, long activeNanos) {}

    private final WatchConditions conditions;
    private final long stallNanos;
    private final List<CounterSample> window = new ArrayList<>();

    /** The place in the window of the last sample that was counted. */
    private int counted;

    LiveFreezes(WatchConditions conditions, long stallNanos) {
        this.conditions = conditions;
        this.stallNanos = stallNanos;
    }

    static CounterSample sampleOf(long[] row) {
        return new CounterSample(
                1000 * row[Samples.TIME],
                1000 * row[Samples.USAGE],
                row[Samples.PERIODS],
                row[Samples.THROTTLED_PERIODS],
                1000 * row[Samples.THROTTLED]);
    }

    /** Takes at least one row, unless it has had some. */
    Found add(List<long[]> rows, boolean last) {
        rows.forEach(row -> window.add(sampleOf(row)));
        long until = window.get(window.size() - 1).nanos() - (last ? 0 : TRAIL_NANOS);
        CounterSample from = window.get(counted);
        long running = 0;
        long activeSamples = 0;
        long activeNanos = 0;
        for (; counted + 1 < window.size() && window.get(counted + 1).nanos() <= until; counted++) {
            CounterSample step = window.get(counted + 1).minus(window.get(counted));
            running += Math.min(step.nanos(), step.usageNanos());
            if (step.usageNanos() > 0 || step.throttledNanos() > 0) {
                activeSamples++;
                activeNanos += step.nanos();
            }
        }
        CounterSample to = window.get(counted);
        List<TimeSpan> freezes = to.throttledNanos() == from.throttledNanos()
                ? List.of()
                : new Stretch(window, from.nanos(), to.nanos(), conditions)
                        .fullFreezes.stream()
                                .filter(freeze -> freeze.endNanos() > from.nanos() && freeze.endNanos() <= to.nanos())
                                .toList();
        int size = window.size();
        window.removeIf(sample -> sample.nanos() < to.nanos() - LEAD_PERIODS * conditions.periodNanos());
        counted -= size - window.size();
        Tally.Freezes sum = new Tally.Freezes(0, 0, 0, 0, 0, running);
        for (TimeSpan freeze : freezes) {
            long stall = freeze.nanos() > stallNanos ? 1 : 0;
            sum = sum.plus(new Tally.Freezes(1, freeze.nanos(), stall, stall * freeze.nanos(), freeze.nanos(), 0));
        }
        return new Found(
                new Tally(CounterSample.START, 0, Tally.Waits.NONE, to.minus(from), sum),
                freezes,
                to.nanos(),
                activeSamples,
                activeNanos);
    }
}

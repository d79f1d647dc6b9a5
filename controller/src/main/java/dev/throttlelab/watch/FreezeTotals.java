package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.timeline.CounterSample;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A recording's frozen time: as its fine samples show it, and as far as its totals alone bound it. */
final class FreezeTotals {
    private static final int LONGEST_KEPT = 5;

    /** How long some CPUs may run on while others are throttled already: one slice of the quota. */
    private static final long SLICE_NANOS = 5_000_000;

    private final WatchConditions conditions;
    private final long stallNanos;
    private List<TimeSpan> longest = List.of();
    private long nanos;
    private long count;
    private long stalledNanos;

    /** A freeze longer than {@code stallNanos} counts as a stall. */
    FreezeTotals(WatchConditions conditions, long stallNanos) {
        this.conditions = conditions;
        this.stallNanos = stallNanos;
    }

    void add(Stretch stretch) {
        List<TimeSpan> own = stretch.fullFreezes.stream()
                .filter(freeze -> freeze.endNanos() > stretch.from && freeze.endNanos() <= stretch.to)
                .toList();
        count += own.size();
        nanos += Aggregates.sumOf(own, TimeSpan::nanos);
        stalledNanos += Aggregates.sumOf(own, freeze -> freeze.nanos() > stallNanos ? freeze.nanos() : 0);
        longest = Stream.concat(longest.stream(), own.stream())
                .sorted(Comparator.comparingLong(TimeSpan::nanos).reversed())
                .limit(LONGEST_KEPT)
                .toList();
    }

    ProbeResult.Frozen found() {
        return new ProbeResult.Frozen(
                nanos, longest.isEmpty() ? 0 : longest.get(0).nanos(), count);
    }

    List<Watched.Freeze> longest() {
        return longest.stream()
                .map(freeze -> new Watched.Freeze(
                        Math.round(freeze.startNanos() / 1e6) / 1e3, NumberFormats.tidy(freeze.nanos() / 1e6)))
                .toList();
    }

    double stalledShare(long runningNanos) {
        return NumberFormats.tidy((double) stalledNanos / Math.max(1, nanos + runningNanos));
    }

    /** Throttled time is a sum over CPUs, so the least that it can stand for is all of them throttled together. */
    long lowNanos(CounterSample total) {
        int cores = conditions.cores();
        return Math.max(0, total.throttledNanos() / cores - SLICE_NANOS * total.throttledPeriods());
    }

    /** Nothing is frozen while it runs, and a period's quota takes some time to use. */
    long highNanos(CounterSample total) {
        long high =
                Math.min(total.throttledNanos(), Math.max(0, total.nanos() - total.usageNanos() / conditions.cores()));
        Long quota = conditions.limits().quotaMicros();
        return quota == null || total.throttledPeriods() == 0
                ? high
                : Math.min(
                        high,
                        total.throttledPeriods()
                                * Math.max(0, conditions.periodNanos() - 1000 * quota / conditions.cores()));
    }

    /** Each end of a freeze is known to about half an interval between samples. */
    long uncertaintyNanos(double intervalNanos) {
        return Math.round(count * intervalNanos);
    }
}

package dev.throttlelab.watch;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.demand.UnlimitedReplay;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TailBuilder;
import dev.throttlelab.timeline.WindowRequests;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Sets an access log against a recording's freezes, and checks that the two can be set against each other at all. */
final class LogAnalysis {
    /** The one name that all logged requests have. */
    private static final String NAME = "logged";

    private static final long SECOND = 1_000_000_000;

    /** How far apart a request's possible places within its second are tried. */
    private static final long PLACE_STEP_NANOS = 5_000_000;

    /** A freeze's ends, and a log's times, are known only to about this. */
    private static final long EDGE_NANOS = 8_000_000;

    /** With fewer events expected inside freezes than this, their number says nothing. */
    private static final double MIN_EXPECTED = 20;

    private final RequestLog log;
    private final Histogram latencies = Histograms.empty();
    private final LogCoverage coverage = new LogCoverage();
    private final TailBuilder tail = new TailBuilder(UnlimitedReplay::latencies);

    /** For a log of whole seconds: the slowest requests, each with the least and the most that it can have been frozen. */
    private final List<long[]> bounded = new ArrayList<>();

    private double expectedInside;
    private long arrivedInside;
    private long endedInside;

    LogAnalysis(RequestLog log) {
        this.log = log;
    }

    void add(Stretch stretch, boolean limited, long intervalNanos) {
        List<TimeSpan> requests = log.between(stretch.from, stretch.to);
        requests.forEach(request -> latencies.recordValue(request.nanos() / 1000));
        requests.forEach(request -> coverage.add(stretch.from + request.startNanos()));
        if (log.hasWholeSeconds()) {
            bound(requests, stretch);
        } else if (!requests.isEmpty()) {
            tail.add(
                    WindowRequests.logged(NAME, requests, stretch.to - stretch.from),
                    List.of(stretch.timeline(limited, intervalNanos)),
                    stretch.from);
            countInsideFreezes(requests, stretch);
        }
    }

    long requests() {
        return latencies.getTotalCount();
    }

    /** The share of the CPU time that was used while the log has requests; null if that is nearly all. */
    @Nullable
    Double usageShare(List<ProbeResult.Second> seconds, long totalNanos) {
        long busyNanos = 1000 * latencies.getValueAtPercentile(90) + (log.hasWholeSeconds() ? SECOND : 0);
        return coverage.usageShare(seconds, totalNanos, busyNanos);
    }

    /** The latencies in the form that a driver gives them. */
    List<DriverResult> asDrivers() {
        DriverResult.Request all = new DriverResult.Request(
                NAME, new RequestCounts(requests(), requests(), 0, 0, 0), Histograms.encode(latencies), Map.of());
        return requests() == 0
                ? List.of()
                : List.of(new DriverResult(
                        null,
                        new ClockSync(0, 0),
                        List.of(all),
                        List.of(),
                        Histograms.encode(Histograms.empty()),
                        requests(),
                        0,
                        0,
                        0,
                        List.of(),
                        0,
                        Manifest.WATCH,
                        null,
                        List.of()));
    }

    /** Null unless each request's place among the freezes is known. */
    @Nullable
    Tail tail() {
        return requests() == 0 || log.hasWholeSeconds() || clocksDiffer() ? null : tail.build();
    }

    /** For a log of whole seconds, a bound on the frozen share of its slowest 1%. */
    @Nullable
    Double tailFrozen(boolean high) {
        List<long[]> slowest = bounded.stream()
                .sorted(Comparator.comparingLong(request -> -request[0]))
                .limit((requests() + 99) / 100)
                .toList();
        double total = (double) Aggregates.sumOf(slowest, request -> request[0]);
        return total == 0
                ? null
                : NumberFormats.tidy(Aggregates.sumOf(slowest, request -> request[high ? 2 : 1]) / total);
    }

    List<Diagnostic> notes() {
        List<Diagnostic> notes = new ArrayList<>(log.notes);
        if (requests() == 0) {
            notes.add(WatchCode.LOG_OUTSIDE_WATCH.with());
        } else if (clocksDiffer()) {
            notes.add(WatchCode.LOG_CLOCK_DIFFERS.with(endedInside));
        } else if (expectedInside >= MIN_EXPECTED && arrivedInside < expectedInside / 4) {
            notes.add(WatchCode.LOG_INSIDE_LIMIT.with());
        }
        return notes;
    }

    /** A frozen target ends no request. */
    private boolean clocksDiffer() {
        return expectedInside >= MIN_EXPECTED && endedInside > expectedInside / 2;
    }

    private void countInsideFreezes(List<TimeSpan> requests, Stretch stretch) {
        FrozenTime inner = new FrozenTime(stretch.fullFreezes.stream()
                .filter(freeze -> freeze.nanos() > 2 * EDGE_NANOS)
                .map(freeze -> new TimeSpan(
                        freeze.startNanos() + EDGE_NANOS - stretch.from, freeze.endNanos() - EDGE_NANOS - stretch.from))
                .toList());
        for (TimeSpan request : requests) {
            // The share of the second around it, since traffic and freezes come together.
            expectedInside += (double) frozen(inner, request.startNanos() - SECOND / 2, SECOND) / SECOND;
            arrivedInside += frozen(inner, request.startNanos(), 1);
            endedInside += frozen(inner, request.endNanos(), 1);
        }
    }

    /** Only a stretch's slowest tenth is kept, which holds the recording's slowest 1% unless a few stretches have it all. */
    private void bound(List<TimeSpan> requests, Stretch stretch) {
        FrozenTime freezes = new FrozenTime(stretch.freezes);
        requests.stream()
                .sorted(Comparator.comparingLong(TimeSpan::nanos).reversed())
                .limit(requests.size() / 10 + 1)
                .forEach(request -> {
                    LongSummaryStatistics frozen = LongStream.rangeClosed(0, SECOND / PLACE_STEP_NANOS)
                            .map(step -> frozen(
                                    freezes,
                                    stretch.from + request.startNanos() + step * PLACE_STEP_NANOS,
                                    request.nanos()))
                            .summaryStatistics();
                    bounded.add(new long[] {request.nanos(), frozen.getMin(), frozen.getMax()});
                });
    }

    private static long frozen(FrozenTime freezes, long from, long nanos) {
        return requireNonNull(freezes.nanosBetween(from, from + nanos));
    }
}

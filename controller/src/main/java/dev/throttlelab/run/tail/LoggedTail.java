package dev.throttlelab.run.tail;

import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.demand.UnlimitedReplay;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TracedRequest;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Builds a {@link Tail} from the requests that a server logged, a few minutes at a time. */
public final class LoggedTail {
    /** The one name that all logged requests have. */
    public static final String NAME = "logged";

    private static final double BAND_WIDTH = Math.log1p(Tail.Band.WIDTH);
    private static final long EPISODE_MARGIN_NANOS = 1_000_000_000;

    private final NavigableMap<Integer, Tail.Band> bands = new TreeMap<>();
    private final Histogram withoutLimit = Histograms.empty();
    private long slowestNanos = -1;
    private Tail.@Nullable Episode worst;
    private long resolutionNanos;

    /** Takes requests in order of arrival. Their times and the timeline's count from {@code offsetNanos} into the window. */
    public void add(List<TimeSpan> logged, TargetTimeline timeline, long offsetNanos) {
        List<TracedRequest> requests = logged.stream()
                .map(span -> new TracedRequest(span.startNanos(), span.endNanos(), 0, 0, true, 0))
                .toList();
        resolutionNanos = Math.max(resolutionNanos, timeline.resolutionNanos());
        for (TracedRequest request : requests) {
            bands.merge(
                    (int) (Math.log1p((double) request.latencyNanos()) / BAND_WIDTH),
                    timeline.split(request.latencyNanos(), request.dueNanos(), request.endNanos()),
                    Tail.Band::plus);
        }
        for (long nanos : UnlimitedReplay.latencies(requests, timeline)) {
            withoutLimit.recordValue(Math.round(nanos / 1000.0));
        }
        requests.stream()
                .max(Comparator.comparingLong(TracedRequest::latencyNanos))
                .filter(slowest -> slowest.latencyNanos() > slowestNanos)
                .ifPresent(slowest -> {
                    slowestNanos = slowest.latencyNanos();
                    worst = around(slowest, requests, timeline.frozen(), offsetNanos);
                });
    }

    public Tail tail() {
        List<Tail.Band> slowestFirst = List.copyOf(bands.descendingMap().values());
        Tail.Named all = new Tail.Named(
                NAME, withoutLimit.getTotalCount(), List.of(), Histograms.encode(withoutLimit), List.of());
        return new Tail(slowestFirst, List.of(), worst, List.of(all), resolutionNanos);
    }

    private static Tail.Episode around(
            TracedRequest slowest, List<TracedRequest> requests, FrozenTime frozen, long offset) {
        long start = Math.max(0, slowest.dueNanos() - EPISODE_MARGIN_NANOS);
        long end = start + 2 * EPISODE_MARGIN_NANOS;
        return new Tail.Episode(
                offset + start,
                offset + end,
                requests.stream()
                        .filter(request -> request.dueNanos() < end && request.endNanos() > start)
                        .sorted(Comparator.comparingLong(TracedRequest::latencyNanos)
                                .reversed())
                        .limit(Tail.Episode.MAX_REQUESTS)
                        .map(request -> new Tail.SlowRequest(
                                offset + request.dueNanos(),
                                offset + request.endNanos(),
                                frozen.nanosBetween(request.dueNanos(), request.endNanos()),
                                true,
                                0))
                        .toList(),
                frozen.touching(start, end).stream()
                        .map(span -> new Tail.Freeze(offset + span.startNanos(), offset + span.endNanos()))
                        .toList(),
                requests.stream()
                        .filter(request -> request.dueNanos() >= start && request.dueNanos() < end)
                        .count());
    }
}

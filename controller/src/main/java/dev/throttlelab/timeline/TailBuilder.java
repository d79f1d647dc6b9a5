package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Stall;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.timeline.WindowRequests.Weighted;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Sets requests against a service's timelines, and builds their {@link Tail}: of a trial at once, of a watch piece by piece. */
public final class TailBuilder {
    private static final int SLOWEST_KEPT = 100;
    private static final long SECOND = 1_000_000_000;
    private static final long EPISODE_NANOS = 2 * SECOND;
    private static final long EPISODE_MARGIN_NANOS = 200_000_000;

    /** A trace that ends before the window does can speak for it only if its p99 is this close to the window's. */
    private static final double TYPICAL = 0.2;

    /** Estimates the latencies that one replica's requests, in order of arrival, would have had without its quota. */
    public interface Replay {
        long[] latencies(List<TracedRequest> requests, TargetTimeline timeline);
    }

    /** The traced requests of one name. */
    private static final class OfName {
        final String name;
        final Bands bands = new Bands();
        final Histogram withoutLimit = Histograms.empty();
        final List<Long> dueBySecond = new ArrayList<>();
        long traced;
        boolean typical = true;

        OfName(String name) {
            this.name = name;
        }

        void add(Tail.Band band, int second) {
            bands.add(band);
            traced++;
            while (dueBySecond.size() <= second) {
                dueBySecond.add(0L);
            }
            dueBySecond.set(second, dueBySecond.get(second) + 1);
        }
    }

    private record Ranked(long rankNanos, Tail.SlowRequest request) {}

    private final Replay replay;
    private final Bands bands = new Bands();
    private List<OfName> names = List.of();
    private List<Ranked> slowest = List.of();
    private Tail.@Nullable Episode worst;
    private boolean sampled;
    private boolean replayed;
    private long count;
    private long resolutionNanos;

    public TailBuilder(Replay replay) {
        this.replay = replay;
    }

    /** Takes the timeline of each replica, or of none. Their times and the requests' count from {@code offsetNanos}. */
    public TailBuilder add(WindowRequests requests, List<TargetTimeline> timelines, long offsetNanos) {
        if (names.isEmpty()) {
            names = requests.names().stream()
                    .map(each -> new OfName(each.name()))
                    .toList();
        }
        count += requests.count();
        sampled |= !timelines.isEmpty();
        timelines.forEach(timeline -> resolutionNanos = Math.max(resolutionNanos, timeline.resolutionNanos()));
        Piece piece = new Piece(requests, timelines, offsetNanos);
        piece.addBands();
        piece.addSlowest();
        piece.addWithoutLimit();
        return this;
    }

    public Tail build() {
        List<Tail.Named> named = names.stream()
                .map(each -> new Tail.Named(
                        each.name,
                        each.traced,
                        each.typical ? each.bands.slowest(each.traced / 20 + 1) : List.of(),
                        replayed ? Histograms.encode(each.withoutLimit) : null,
                        List.copyOf(each.dueBySecond)))
                .toList();
        return new Tail(
                bands.slowest(LoadReport.slowestWanted(count)),
                slowest.stream().map(Ranked::request).toList(),
                worst,
                sampled ? named : null,
                resolutionNanos);
    }

    /** The requests and the timelines of one call to {@link #add}. */
    private final class Piece {
        final WindowRequests requests;
        final List<TargetTimeline> timelines;
        final long offset;
        final @Nullable Stalls stalls;

        Piece(WindowRequests requests, List<TargetTimeline> timelines, long offset) {
            this.requests = requests;
            this.timelines = timelines;
            this.offset = offset;
            List<Stall> ofDrivers = requests.stalls();
            this.stalls = ofDrivers == null ? null : new Stalls(ofDrivers);
        }

        void addBands() {
            for (TracedRequest request : requests.trace()) {
                Tail.Band band = band(request);
                if (requests.isWhole()) {
                    bands.add(band);
                }
                Long stalled = band.driverNanos();
                names.get(request.kind())
                        .add(
                                stalled == null
                                        ? band
                                        : band.withStalls(Math.max(request.lagNanos(), stalled), band.stolenNanos()),
                                (int) (Math.max(0, offset + request.dueNanos()) / SECOND));
            }
            requests.slowest().forEach(each -> bands.add(band(each.request()).scaledTo(each.weight())));
            IntStream.range(0, names.size()).forEach(kind -> names.get(kind).typical &= isTypical(k -> k == kind));
        }

        Tail.Band band(TracedRequest request) {
            long due = request.dueNanos();
            long end = request.endNanos();
            Tail.Band band = timelineOf(request).split(requests.rankNanos(request), due, end);
            return stalls == null
                    ? band
                    : band.withStalls(
                            stalls.delayNanos(due, end), timelineOf(request).stolenNanos(due, end));
        }

        void addSlowest() {
            List<TracedRequest> ranked = (requests.isWhole()
                            ? requests.trace().stream()
                            : requests.slowest().stream().map(Weighted::request))
                    .sorted(Comparator.comparingLong((TracedRequest each) -> -requests.rankNanos(each))
                            .thenComparingLong(TracedRequest::dueNanos))
                    .limit(LoadReport.slowestWanted(requests.count()))
                    .toList();
            if (!ranked.isEmpty()
                    && (slowest.isEmpty()
                            || requests.rankNanos(ranked.get(0))
                                    > slowest.get(0).rankNanos())) {
                worst = episode(ranked);
            }
            slowest = Stream.concat(
                            slowest.stream(),
                            ranked.stream()
                                    .limit(SLOWEST_KEPT)
                                    .map(each -> new Ranked(requests.rankNanos(each), stored(each))))
                    .sorted(Comparator.comparingLong(Ranked::rankNanos).reversed())
                    .limit(SLOWEST_KEPT)
                    .toList();
        }

        /** Centred on the slowest request, or from just before it if it is too long for that. */
        Tail.Episode episode(List<TracedRequest> ranked) {
            TracedRequest first = ranked.get(0);
            long centred = (first.dueNanos() + first.endNanos() - EPISODE_NANOS) / 2;
            long start = Math.max(0, Math.min(centred, first.dueNanos() - EPISODE_MARGIN_NANOS));
            long end = start + EPISODE_NANOS;
            long due = requests.trace().stream()
                    .filter(each ->
                            each.replica() == first.replica() && each.dueNanos() >= start && each.dueNanos() < end)
                    .count();
            return new Tail.Episode(
                    offset + start,
                    offset + end,
                    ranked.stream()
                            .filter(each -> each.replica() == first.replica()
                                    && each.dueNanos() < end
                                    && each.endNanos() > start)
                            .limit(Tail.Episode.MAX_REQUESTS)
                            .sorted(Comparator.comparingLong(TracedRequest::dueNanos))
                            .map(this::stored)
                            .toList(),
                    timelineOf(first).frozen().touching(start, end).stream()
                            .map(span -> new Tail.Freeze(offset + span.startNanos(), offset + span.endNanos()))
                            .toList(),
                    requests.isWhole() || end <= requests.coveredNanos() ? due : null);
        }

        Tail.SlowRequest stored(TracedRequest request) {
            return new Tail.SlowRequest(
                    offset + request.dueNanos(),
                    offset + request.endNanos(),
                    timelineOf(request).frozen().nanosBetween(request.dueNanos(), request.endNanos()),
                    request.ok(),
                    request.replica());
        }

        void addWithoutLimit() {
            if (timelines.stream().noneMatch(timeline -> timeline.frozen().known()) || !isTypical(kind -> true)) {
                return;
            }
            replayed = true;
            requests.trace().stream()
                    .collect(Collectors.groupingBy(TracedRequest::replica))
                    .forEach((replica, own) -> {
                        long[] nanos = replay.latencies(own, timelines.get(replica));
                        for (int i = 0; i < nanos.length; i++) {
                            if (own.get(i).ok()) {
                                names.get(own.get(i).kind()).withoutLimit.recordValue(Math.round(nanos[i] / 1000.0));
                            }
                        }
                    });
        }

        boolean isTypical(IntPredicate kinds) {
            if (requests.isWhole()) {
                return true;
            }
            Histogram traced = Histograms.empty();
            requests.trace().stream()
                    .filter(request -> kinds.test(request.kind()) && request.ok())
                    .forEach(request -> traced.recordValue(request.latencyNanos() / 1000));
            long p99 = Histograms.merge(IntStream.range(0, names.size())
                            .filter(kinds)
                            .mapToObj(kind -> requests.names().get(kind).okLatency())
                            .toList())
                    .getValueAtPercentile(99);
            return Math.abs(traced.getValueAtPercentile(99) - p99) <= TYPICAL * p99;
        }

        TargetTimeline timelineOf(TracedRequest request) {
            return timelines.isEmpty() ? TargetTimeline.UNKNOWN : timelines.get(request.replica());
        }
    }
}

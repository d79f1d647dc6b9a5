package dev.throttlelab.demand;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TracedRequest;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Estimates how long each of one replica's requests would have taken without the quota. Taking out its frozen time is
 * not enough: a freeze leaves a backlog that delays later requests, and it does not delay a request that is waiting for
 * a timer or another service. So this works out each request's own work from the unfrozen time that it shared with
 * others, and serves the same arrivals again with no freezes.
 */
public final class UnlimitedReplay {
    /** How many requests the choice of a queue discipline looks at. */
    private static final int FITTED = 10_000;

    /** A request is taken to wait for something else if the target stood idle this long, and for this share of it. */
    private static final long WAITING_NANOS = 10_000_000;

    private static final double WAITING_SHARE = 0.3;
    private static final double OVERTAKEN_WAITING_SHARE = 0.05;

    private final List<TracedRequest> requests;
    private final TargetTimeline timeline;

    private UnlimitedReplay(List<TracedRequest> requests, TargetTimeline timeline) {
        this.requests = requests;
        this.timeline = timeline;
    }

    /** Takes the requests in order of arrival, and gives their latencies in that order. */
    public static long[] latencies(List<TracedRequest> requests, TargetTimeline timeline) {
        return timeline.frozen().touching(0, Long.MAX_VALUE).isEmpty()
                ? requests.stream().mapToLong(TracedRequest::latencyNanos).toArray()
                : new UnlimitedReplay(requests, timeline).latencies();
    }

    private long[] latencies() {
        long[] latencies = new long[requests.size()];
        Map<Boolean, List<Integer>> byWaiting =
                IntStream.range(0, requests.size()).boxed().collect(Collectors.partitioningBy(i -> isWaiting(i)));
        requireNonNull(byWaiting.get(true)).forEach(i -> latencies[i] = withoutFreezesAtItsEnds(requests.get(i)));
        List<Integer> queued = requireNonNull(byWaiting.get(false));
        long[] replayed = replay(queued.stream().map(requests::get).toList());
        IntStream.range(0, replayed.length).forEach(i -> latencies[queued.get(i)] = replayed[i]);

        Map<Integer, Long> floors = floors();
        Arrays.setAll(
                latencies,
                i -> Math.min(
                        requests.get(i).latencyNanos(),
                        Math.max(
                                latencies[i],
                                floors.getOrDefault(requests.get(i).kind(), 0L))));
        return latencies;
    }

    private boolean isWaiting(int index) {
        TracedRequest request = requests.get(index);
        long least = Math.max(WAITING_NANOS, 2 * timeline.resolutionNanos());
        long idle = request.latencyNanos() > least ? surelyIdleNanos(request) : 0;
        return idle > least
                && idle > (wasOvertaken(index) ? OVERTAKEN_WAITING_SHARE : WAITING_SHARE) * unfrozenLatency(request);
    }

    /** Each freeze's edges are uncertain by a sample, which over a backlog of many periods adds up to a seeming wait. */
    private long surelyIdleNanos(TracedRequest request) {
        int freezes = timeline.frozen()
                .touching(request.dueNanos(), request.endNanos())
                .size();
        return timeline.idleNanos(request.dueNanos(), request.endNanos())
                - Math.max(0, freezes - 1) * timeline.resolutionNanos();
    }

    /** Whether one of the next few requests ended before this one was half over, so that no backlog held it up. */
    private boolean wasOvertaken(int index) {
        long middle = requests.get(index).dueNanos() + requests.get(index).latencyNanos() / 2;
        return requests.subList(index + 1, Math.min(requests.size(), index + 10)).stream()
                .anyMatch(later -> later.endNanos() < middle);
    }

    /** A wait goes on through a freeze. Only one that held up the request's start or its end delayed it. */
    private long withoutFreezesAtItsEnds(TracedRequest request) {
        long due = request.dueNanos();
        long end = request.endNanos();
        return request.latencyNanos()
                - timeline.frozen().touching(due, end).stream()
                        .filter(freeze -> Math.min(
                                        timeline.idleNanos(due, freeze.startNanos()),
                                        timeline.idleNanos(freeze.endNanos(), end))
                                < timeline.resolutionNanos())
                        .mapToLong(freeze -> freeze.overlap(due, end))
                        .sum();
    }

    private long[] replay(List<TracedRequest> queued) {
        List<TracedRequest> fitted = queued.subList(0, Math.min(FITTED, queued.size()));
        Map<QueueDiscipline, Double> spreads = new HashMap<>();
        QueueDiscipline discipline = Collections.min(
                QueueDiscipline.CANDIDATES,
                Comparator.comparingDouble(each ->
                        spreads.computeIfAbsent(each, key -> spread(fitted, work(key, fitted)))));
        double[] ends = discipline.serve(
                queued.stream().mapToDouble(TracedRequest::dueNanos).toArray(), work(discipline, queued));
        return IntStream.range(0, ends.length)
                .mapToLong(i -> Double.isNaN(ends[i])
                        ? unfrozenLatency(queued.get(i))
                        : Math.round(ends[i]) - queued.get(i).dueNanos())
                .toArray();
    }

    private double[] work(QueueDiscipline discipline, List<TracedRequest> queued) {
        return discipline.work(
                queued.stream()
                        .mapToDouble(request -> timeline.frozen().unfrozenUntil(request.dueNanos()))
                        .toArray(),
                queued.stream()
                        .mapToDouble(request -> timeline.frozen().unfrozenUntil(request.endNanos()))
                        .toArray());
    }

    /** As a share of all the work, since disciplines differ in how much of it they find. */
    private static double spread(List<TracedRequest> queued, double[] work) {
        double[] known = Arrays.stream(work)
                .map(nanos -> Double.isNaN(nanos) ? 0 : nanos)
                .toArray();
        return Workers.unevenness(known, i -> queued.get(i).kind())
                / (1 + Arrays.stream(known).sum());
    }

    /** No request is estimated to be faster than the fastest of its name was. */
    private Map<Integer, Long> floors() {
        return requests.stream()
                .filter(TracedRequest::ok)
                .collect(Collectors.toMap(TracedRequest::kind, TracedRequest::latencyNanos, Math::min));
    }

    private long unfrozenLatency(TracedRequest request) {
        return timeline.frozen().unfrozenUntil(request.endNanos())
                - timeline.frozen().unfrozenUntil(request.dueNanos());
    }
}

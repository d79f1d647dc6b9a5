package dev.throttlelab.run.tail;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.demand.UnlimitedReplay;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.timeline.Stalls;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TracedRequest;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Works out the tail of each named request from a window's trace. */
final class NamedTails {
    private static final long SECOND = 1_000_000_000;

    private static final double TYPICAL = 0.2;

    private NamedTails() {}

    static List<Tail.Named> of(
            List<LoadReport> reports, List<TargetTimeline> timelines, Schedule schedule, long timeoutNanos) {
        List<TracedRequest> trace = TracedRequest.allOf(reports, schedule, timelines.size());
        List<LoadReport.Request> named = reports.get(0).requests();
        List<Histogram> unlimited =
                named.stream().map(each -> Histograms.empty()).toList();
        boolean partial = trace.size() < schedule.count();
        boolean replayed =
                timelines.stream().anyMatch(timeline -> timeline.frozen().known())
                        && (!partial || isTypical(reports, trace, kind -> true));
        if (replayed) {
            trace.stream()
                    .collect(Collectors.groupingBy(TracedRequest::replica))
                    .forEach((replica, requests) -> {
                        long[] latencies = UnlimitedReplay.latencies(requests, timelines.get(replica));
                        for (int i = 0; i < latencies.length; i++) {
                            int kind = requests.get(i).kind();
                            if (requests.get(i).ok()) {
                                unlimited.get(kind).recordValue(Math.round(latencies[i] / 1000.0));
                            }
                        }
                    });
        }
        Map<Integer, List<TracedRequest>> byKind = trace.stream().collect(Collectors.groupingBy(TracedRequest::kind));
        Stalls stalls = Stalls.ofDrivers(reports);
        ToLongFunction<TracedRequest> rank = request -> request.ok() ? request.latencyNanos() : timeoutNanos;
        return IntStream.range(0, named.size())
                .mapToObj(kind -> {
                    List<TracedRequest> requests = byKind.getOrDefault(kind, List.of());
                    int wanted = requests.size() / 20 + 1;
                    Stream<Tail.Band> each = requests.stream()
                            .sorted(Comparator.comparingLong(rank).reversed())
                            .limit(wanted)
                            .map(request ->
                                    band(request, rank.applyAsLong(request), timelines.get(request.replica()), stalls));
                    return new Tail.Named(
                            named.get(kind).name(),
                            requests.size(),
                            !partial || isTypical(reports, trace, other -> other == kind)
                                    ? Bands.slowest(each, wanted)
                                    : List.of(),
                            replayed ? Histograms.encode(unlimited.get(kind)) : null,
                            dueBySecond(requests));
                })
                .toList();
    }

    private static Tail.Band band(TracedRequest request, long rankNanos, TargetTimeline timeline, Stalls stalls) {
        long due = request.dueNanos();
        long end = request.endNanos();
        return timeline.split(rankNanos, due, end)
                .withStalls(Math.max(request.lagNanos(), stalls.delayNanos(due, end)), timeline.stolenNanos(due, end));
    }

    /** A trace that ends before the window does can speak for it only if its p99 is close to the window's. */
    private static boolean isTypical(List<LoadReport> reports, List<TracedRequest> trace, IntPredicate kinds) {
        Histogram traced = Histograms.empty();
        trace.stream()
                .filter(request -> kinds.test(request.kind()) && request.ok())
                .forEach(request -> traced.recordValue(request.latencyNanos() / 1000));
        Histogram all = Histograms.merge(reports.stream()
                .flatMap(report -> IntStream.range(0, report.requests().size())
                        .filter(kinds)
                        .mapToObj(kind -> report.requests().get(kind).okLatency()))
                .toList());
        return Math.abs(traced.getValueAtPercentile(99) - all.getValueAtPercentile(99))
                <= TYPICAL * all.getValueAtPercentile(99);
    }

    private static List<Long> dueBySecond(List<TracedRequest> requests) {
        long[] counts = new long
                [requests.isEmpty()
                        ? 0
                        : (int) (requests.get(requests.size() - 1).dueNanos() / SECOND) + 1];
        requests.forEach(request -> counts[(int) (request.dueNanos() / SECOND)]++);
        return Arrays.stream(counts).boxed().toList();
    }
}

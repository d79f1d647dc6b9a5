package dev.throttlelab.timeline;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.JourneyReport;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Stall;
import dev.throttlelab.api.protocol.TimeSpan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one window, whoever sent them.
 *
 * @param count how many fell due, traced or not
 * @param trace all of them in the order in which they fell due, or the first {@link LoadReport#MAX_TRACED}
 * @param slowest a sample of the whole window's slowest; empty when the trace is whole
 * @param stalls the drivers'; null where no driver sent the requests
 */
public record WindowRequests(
        List<Name> names,
        long count,
        long windowNanos,
        long timeoutNanos,
        List<TracedRequest> trace,
        List<Weighted> slowest,
        @Nullable List<Stall> stalls) {
    /** A request's {@code kind} is its position among these. The histogram counts where the trace is not whole. */
    public record Name(String name, String okLatency) {}

    /** A request that stands for {@code weight} of them. Its kind and its lag may be unknown, and are then 0. */
    public record Weighted(TracedRequest request, long weight) {}

    /**
     * From requests that carry their own due times, in any order. A request may fall due after the window's end.
     *
     * @param count how many fell due, known or not
     * @param known every one that was due before {@code untilNanos}; later ones are left out
     * @param slowest used only if that leaves the trace short of {@code count}
     */
    public static WindowRequests timed(
            List<Name> names,
            long count,
            long windowNanos,
            long timeoutNanos,
            List<TracedRequest> known,
            long untilNanos,
            List<Weighted> slowest,
            @Nullable List<Stall> stalls) {
        List<TracedRequest> trace = known.stream()
                .filter(request -> request.dueNanos() < untilNanos)
                .sorted(Comparator.comparingLong(TracedRequest::dueNanos))
                .toList();
        return new WindowRequests(
                names, count, windowNanos, timeoutNanos, trace, trace.size() == count ? List.of() : slowest, stalls);
    }

    /** From the reports of all of a window's drivers. Steps that were not sent have no time, and are left out. */
    public static WindowRequests sent(List<LoadReport> reports, Schedule schedule, int replicas, long timeoutNanos) {
        LoadReport all = reports.stream().reduce(LoadReport::plus).orElseThrow();
        JourneyReport journeys = all.journeys();
        return timed(
                all.requests().stream()
                        .map(each -> new Name(each.name(), each.okLatency()))
                        .toList(),
                journeys == null
                        ? schedule.count()
                        : all.requests().stream()
                                .mapToLong(WindowRequests::fellDue)
                                .sum(),
                schedule.durationNanos(),
                timeoutNanos,
                journeys == null ? scheduled(all, schedule, replicas) : steps(journeys.trace()),
                journeys == null ? Long.MAX_VALUE : journeys.trace().untilNanos(),
                all.slowest().stream()
                        .map(slow ->
                                new TracedRequest(slow.dueNanos(), slow.endNanos(), 0, slow.replica(), slow.ok(), 0))
                        .map(request -> new Weighted(request, all.slowestStride()))
                        .toList(),
                all.stalls());
    }

    /** From a server's log. All have one name, and count as successes. */
    public static WindowRequests logged(String name, List<TimeSpan> requests, long windowNanos) {
        List<TracedRequest> trace = requests.stream()
                .map(span -> new TracedRequest(span.startNanos(), span.endNanos(), 0, 0, true, 0))
                .toList();
        Name only = new Name(name, Histograms.encode(Histograms.empty()));
        return timed(List.of(only), trace.size(), windowNanos, 0, trace, Long.MAX_VALUE, List.of(), null);
    }

    private static long fellDue(LoadReport.Request request) {
        return request.ok()
                + request.failures().values().stream()
                        .mapToLong(Long::longValue)
                        .sum()
                + request.timedOut()
                + request.dropped();
    }

    private static List<TracedRequest> scheduled(LoadReport report, Schedule schedule, int replicas) {
        List<TracedRequest> trace = new ArrayList<>();
        for (Schedule.Cursor at = schedule.cursor(); at.index() < report.traceMicros().length; at.advance()) {
            int i = (int) at.index();
            trace.add(
                    traced(at.dueNanos(), report.traceMicros()[i], report.lagMicros()[i], at.request(), i % replicas));
        }
        return trace;
    }

    private static List<TracedRequest> steps(JourneyReport.Trace trace) {
        return IntStream.range(0, trace.dueNanos().length)
                .mapToObj(i -> traced(
                        trace.dueNanos()[i],
                        trace.latencyMicros()[i],
                        trace.lagMicros()[i],
                        trace.request()[i],
                        trace.replica()[i]))
                .toList();
    }

    /** A driver gives a negative latency for a request that did not succeed. */
    private static TracedRequest traced(long dueNanos, int micros, int lagMicros, int kind, int replica) {
        long latency = 1000L * Math.abs(micros);
        return new TracedRequest(
                dueNanos, dueNanos + latency, kind, replica, micros > 0, Math.min(1000L * lagMicros, latency));
    }

    public boolean isWhole() {
        return trace.size() == count;
    }

    /** How much of the window the trace covers. */
    public long coveredNanos() {
        if (isWhole()) {
            return windowNanos;
        }
        return trace.isEmpty()
                ? 0
                : Math.min(windowNanos, trace.get(trace.size() - 1).dueNanos());
    }

    /** A request ranks by its latency, or as the timeout when it did not succeed. */
    long rankNanos(TracedRequest request) {
        return request.ok() ? request.latencyNanos() : timeoutNanos;
    }

    /**
     * The same requests, as a service behind the first saw them. Which of its replicas served one is unknown, so each is
     * given to the replica that was frozen longest meanwhile. With several replicas, frozen time is thus an upper bound.
     */
    public WindowRequests passedTo(List<TargetTimeline> replicas) {
        UnaryOperator<TracedRequest> pass = each -> {
            long due = each.dueNanos();
            long end = each.endNanos();
            int replica = IntStream.range(0, replicas.size())
                    .boxed()
                    .max(Comparator.comparingLong((Integer i) ->
                                    requireNonNullElse(replicas.get(i).frozen().nanosBetween(due, end), 0L))
                            .thenComparingLong(i -> replicas.get(i).usageNanos(due, end)))
                    .orElse(0);
            return new TracedRequest(due, end, each.kind(), replica, each.ok(), each.lagNanos());
        };
        return new WindowRequests(
                names,
                count,
                windowNanos,
                timeoutNanos,
                trace.stream().map(pass).toList(),
                slowest.stream()
                        .map(each -> new Weighted(pass.apply(each.request()), each.weight()))
                        .toList(),
                stalls);
    }
}

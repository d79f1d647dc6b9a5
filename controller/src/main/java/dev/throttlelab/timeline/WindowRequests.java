package dev.throttlelab.timeline;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Histograms;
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

    /** From the reports of all of a window's drivers. */
    public static WindowRequests sent(List<LoadReport> reports, Schedule schedule, int replicas, long timeoutNanos) {
        LoadReport all = reports.stream().reduce(LoadReport::plus).orElseThrow();
        List<TracedRequest> trace = new ArrayList<>();
        for (Schedule.Cursor at = schedule.cursor(); at.index() < all.traceMicros().length; at.advance()) {
            int index = (int) at.index();
            int micros = all.traceMicros()[index];
            long latency = 1000L * Math.abs(micros);
            long lag = Math.min(1000L * all.lagMicros()[index], latency);
            trace.add(new TracedRequest(
                    at.dueNanos(), at.dueNanos() + latency, at.request(), index % replicas, micros > 0, lag));
        }
        List<Weighted> slowest = all.slowest().stream()
                .map(slow -> new TracedRequest(slow.dueNanos(), slow.endNanos(), 0, slow.replica(), slow.ok(), 0))
                .map(request -> new Weighted(request, all.slowestStride()))
                .toList();
        return new WindowRequests(
                all.requests().stream()
                        .map(each -> new Name(each.name(), each.okLatency()))
                        .toList(),
                schedule.count(),
                schedule.durationNanos(),
                timeoutNanos,
                trace,
                trace.size() == schedule.count() ? List.of() : slowest,
                all.stalls());
    }

    /** From a server's log, in order of arrival. All have one name, and count as successes. */
    public static WindowRequests logged(String name, List<TimeSpan> requests, long windowNanos) {
        List<TracedRequest> trace = requests.stream()
                .map(span -> new TracedRequest(span.startNanos(), span.endNanos(), 0, 0, true, 0))
                .toList();
        Name only = new Name(name, Histograms.encode(Histograms.empty()));
        return new WindowRequests(List.of(only), trace.size(), windowNanos, 0, trace, List.of(), null);
    }

    public boolean isWhole() {
        return trace.size() == count;
    }

    /** How much of the window the trace covers. */
    public long coveredNanos() {
        if (isWhole()) {
            return windowNanos;
        }
        return trace.isEmpty() ? 0 : trace.get(trace.size() - 1).dueNanos();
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

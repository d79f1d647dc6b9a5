package dev.throttlelab.evidence;

import dev.throttlelab.api.protocol.Stall;
import dev.throttlelab.timeline.TracedRequest;
import dev.throttlelab.timeline.WindowRequests;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The stored form of {@link WindowRequests}, with the requests in columns, which compress well. */
@SuppressWarnings("ArrayRecordComponent") // There are many values, and these are never compared.
record StoredRequests(
        List<WindowRequests.Name> names,
        long count,
        long windowNanos,
        long timeoutNanos,
        Columns trace,
        Columns slowest,
        long[] weights,
        @Nullable List<Stall> stalls) {
    /** A request's gap is the time from the due time of the one before it to its own. */
    record Columns(long[] gapNanos, long[] latencyNanos, int[] name, int[] replica, int[] ok, long[] lagNanos) {
        static Columns of(List<TracedRequest> all) {
            return new Columns(
                    IntStream.range(0, all.size())
                            .mapToLong(i -> all.get(i).dueNanos()
                                    - (i == 0 ? 0 : all.get(i - 1).dueNanos()))
                            .toArray(),
                    all.stream().mapToLong(TracedRequest::latencyNanos).toArray(),
                    all.stream().mapToInt(TracedRequest::kind).toArray(),
                    all.stream().mapToInt(TracedRequest::replica).toArray(),
                    all.stream().mapToInt(request -> request.ok() ? 1 : 0).toArray(),
                    all.stream().mapToLong(TracedRequest::lagNanos).toArray());
        }

        List<TracedRequest> requests() {
            List<TracedRequest> all = new ArrayList<>();
            long due = 0;
            for (int i = 0; i < gapNanos.length; i++) {
                due += gapNanos[i];
                all.add(new TracedRequest(due, due + latencyNanos[i], name[i], replica[i], ok[i] == 1, lagNanos[i]));
            }
            return all;
        }
    }

    static StoredRequests of(WindowRequests window) {
        return new StoredRequests(
                window.names(),
                window.count(),
                window.windowNanos(),
                window.timeoutNanos(),
                Columns.of(window.trace()),
                Columns.of(window.slowest().stream()
                        .map(WindowRequests.Weighted::request)
                        .toList()),
                window.slowest().stream()
                        .mapToLong(WindowRequests.Weighted::weight)
                        .toArray(),
                window.stalls());
    }

    WindowRequests requests() {
        List<TracedRequest> slow = slowest.requests();
        List<WindowRequests.Weighted> weighted = IntStream.range(0, weights.length)
                .mapToObj(i -> new WindowRequests.Weighted(slow.get(i), weights[i]))
                .toList();
        return new WindowRequests(names, count, windowNanos, timeoutNanos, trace.requests(), weighted, stalls);
    }
}

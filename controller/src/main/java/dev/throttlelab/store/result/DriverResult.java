package dev.throttlelab.store.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One driver's share of a trial. Histograms are microseconds, in the text of {@code Histograms}, and hold only
 * successes: every other request counts as the timeout when figures are computed.
 *
 * @param requests one for each named request; the driver's total is their sum
 * @param seconds one for each second of the window, by the time a request was due
 * @param lag how long after its due time the driver handled each request
 * @param okInWindow successes that completed before the window closed
 * @param resent requests sent again: idempotent ones whose reused connection closed first, and any that HTTP/2 refused
 * @param exhausted what the driver ran out of, such as {@code file descriptors}
 * @param transport {@code epoll}, or {@code nio} whose timers round to the millisecond
 * @param precise whether the driver had CPUs of its own; null if that was not recorded, or the load was not our driver's
 * @param journeys those that ended in the window, each with the sum of its steps' latencies. All else counts steps
 */
public record DriverResult(
        @Nullable String node,
        ClockSync clock,
        List<Request> requests,
        List<Second> seconds,
        String lag,
        long okInWindow,
        long resent,
        long connectionsOpened,
        long cpuNanos,
        List<String> exhausted,
        int eventLoops,
        String transport,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean precise,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<Request> journeys) {
    /** The transport of a load that k6 sent. */
    public static final String K6 = "k6";

    /**
     * The figures of one named request.
     *
     * @param failures counts of {@code failed} by kind: {@code status 503}, {@code connect}, {@code closed}, {@code tls}, {@code dns},
     *     {@code protocol}, or {@code check: } and the label of the check that was missed
     */
    public record Request(String name, RequestCounts counts, String okLatency, Map<String, Long> failures) {}

    /**
     * The requests that fell due in one second.
     *
     * @param parts the same, cut where a stage begins; null if none begins inside this second
     */
    public record Second(
            long scheduled,
            long ok,
            String okLatency,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            List<Second> parts) {
        public Second(long scheduled, long ok, String okLatency) {
            this(scheduled, ok, okLatency, null);
        }
    }

    /** All this driver's requests. */
    public RequestCounts total() {
        return total(requests);
    }

    public static RequestCounts total(List<Request> requests) {
        return requests.stream().map(Request::counts).reduce(RequestCounts.NONE, RequestCounts::plus);
    }
}

package dev.throttlelab.store.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A trial's slowest requests set against frozen time. A request that did not succeed is ranked as the timeout, but
 * its times here are those it really took. Frozen parts are null where frozen time is unknown.
 *
 * @param bands the slowest 5% of requests (at least 500, or all), slowest band first, so that the slowest 1% of several trials can be taken
 * @param slowest at most 100 requests, slowest first
 * @param worst the stretch around the slowest request; null when there were no requests
 */
public record Tail(
        List<Band> bands,
        List<SlowRequest> slowest,
        @Nullable Episode worst) {
    /** Requests that rank within 2% of {@code rankNanos}, with their summed times. */
    public record Band(
            long rankNanos,
            long requests,
            long latencyNanos,
            @Nullable Long frozenNanos) {
        public static final double WIDTH = 0.02;

        /** This band with another's requests in it. */
        public Band plus(Band other) {
            return new Band(
                    rankNanos,
                    requests + other.requests,
                    latencyNanos + other.latencyNanos,
                    frozenNanos == null || other.frozenNanos == null ? null : frozenNanos + other.frozenNanos);
        }
    }

    /** One request, with the part of its latency that fell in its replica's frozen time. */
    public record SlowRequest(
            long dueNanos, long endNanos, @Nullable Long frozenNanos, boolean ok, int replica) {}

    /** About two seconds on one replica: at most 200 of its slower requests by due time, and its freezes. */
    public record Episode(long startNanos, long endNanos, List<SlowRequest> requests, List<Freeze> freezes) {
        public static final int MAX_REQUESTS = 200;
    }

    /** A stretch in which the target was frozen. */
    public record Freeze(long startNanos, long endNanos) {}
}

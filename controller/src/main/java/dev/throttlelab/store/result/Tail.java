package dev.throttlelab.store.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A trial's slowest requests compared with what the target was doing meanwhile. A request that did not succeed is ranked
 * as the timeout, but its times here are those it really took. What is unknown is null.
 *
 * @param bands the slowest 5% of requests (at least 500, or all), slowest band first, so that the slowest 1% of several trials can be taken
 * @param slowest at most 100 requests, slowest first
 * @param worst the time around the slowest request; null when there were no requests
 * @param requests one for each named request; null if they were not traced, as without a probe or from the model
 * @param resolutionNanos how finely the probe could tell running from not running
 */
public record Tail(
        List<Band> bands,
        List<SlowRequest> slowest,
        @Nullable Episode worst,
        @Nullable List<Named> requests,
        long resolutionNanos) {
    /**
     * Requests that rank within 2% of {@code rankNanos}, with their summed times. Frozen, running and waiting time do
     * not overlap; in the rest of the latency the target was idle.
     *
     * @param cpuWaitNanos when the target was runnable but had no CPU
     * @param usageNanos the CPU time that the target used meanwhile, on any request
     * @param driverNanos how long the driver's stalls held them up, whatever the target did meanwhile; null if
     *     unknown
     * @param stolenNanos the same for the hypervisor's pauses of the target's CPUs
     */
    public record Band(
            long rankNanos,
            long requests,
            long latencyNanos,
            @Nullable Long frozenNanos,
            @Nullable Long runningNanos,
            @Nullable Long cpuWaitNanos,
            @Nullable Long usageNanos,
            @Nullable Long driverNanos,
            @Nullable Long stolenNanos) {
        public static final double WIDTH = 0.02;

        /** A band of which no stalls are known, as from a log or the model. */
        public Band(
                long rankNanos,
                long requests,
                long latencyNanos,
                @Nullable Long frozenNanos,
                @Nullable Long runningNanos,
                @Nullable Long cpuWaitNanos,
                @Nullable Long usageNanos) {
            this(rankNanos, requests, latencyNanos, frozenNanos, runningNanos, cpuWaitNanos, usageNanos, null, null);
        }

        public Band withStalls(long driver, @Nullable Long stolen) {
            return new Band(
                    rankNanos,
                    requests,
                    latencyNanos,
                    frozenNanos,
                    runningNanos,
                    cpuWaitNanos,
                    usageNanos,
                    driver,
                    stolen);
        }

        /** Merges another band's requests into this one. */
        public Band plus(Band other) {
            return new Band(
                    rankNanos,
                    requests + other.requests,
                    latencyNanos + other.latencyNanos,
                    sum(frozenNanos, other.frozenNanos),
                    sum(runningNanos, other.runningNanos),
                    sum(cpuWaitNanos, other.cpuWaitNanos),
                    sum(usageNanos, other.usageNanos),
                    sum(driverNanos, other.driverNanos),
                    sum(stolenNanos, other.stolenNanos));
        }

        public long unfrozenNanos() {
            return latencyNanos - (frozenNanos == null ? 0 : frozenNanos);
        }

        /** Scales the band to {@code count} requests. */
        public Band scaledTo(long count) {
            double factor = (double) count / requests;
            return new Band(
                    rankNanos,
                    count,
                    Math.round(latencyNanos * factor),
                    times(frozenNanos, factor),
                    times(runningNanos, factor),
                    times(cpuWaitNanos, factor),
                    times(usageNanos, factor),
                    times(driverNanos, factor),
                    times(stolenNanos, factor));
        }

        private static @Nullable Long sum(@Nullable Long one, @Nullable Long other) {
            return one == null || other == null ? null : one + other;
        }

        private static @Nullable Long times(@Nullable Long nanos, double factor) {
            return nanos == null ? null : Math.round(nanos * factor);
        }
    }

    /**
     * The traced requests of one name.
     *
     * @param bands their slowest 5%
     * @param withoutLimit a histogram of their successes' estimated latencies without the quota; null without a quota, or
     *     if the trace is not typical of the window
     * @param dueBySecond how many fell due in each second
     */
    public record Named(
            String name,
            long traced,
            List<Band> bands,
            @Nullable String withoutLimit,
            List<Long> dueBySecond) {}

    /** One request, with the part of its latency that fell in its replica's frozen time. */
    public record SlowRequest(
            long dueNanos, long endNanos, @Nullable Long frozenNanos, boolean ok, int replica) {}

    /**
     * About two seconds on one replica: at most 200 of its slower requests by due time, and its freezes.
     *
     * @param due how many requests fell due on that replica in that time; null if unknown
     */
    public record Episode(
            long startNanos,
            long endNanos,
            List<SlowRequest> requests,
            List<Freeze> freezes,
            @Nullable Long due) {
        public static final int MAX_REQUESTS = 200;
    }

    /** A span in which the target was frozen. */
    public record Freeze(long startNanos, long endNanos) {}
}

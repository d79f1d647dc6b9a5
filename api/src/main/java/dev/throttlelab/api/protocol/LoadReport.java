package dev.throttlelab.api.protocol;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one driver measured. Histograms are the text of {@link Histograms}, and hold only successes.
 *
 * @param seconds one for each of the profile's slices, which are whole seconds unless a stage begins inside one
 * @param stalls the longest times in which an event loop was late; those of different loops can overlap
 * @param slowest a sample of the slowest requests, in which each represents {@code slowestStride} requests
 * @param traceMicros the latency of each of the first {@link #MAX_TRACED} requests, by its index in the schedule:
 *     negative if it did not succeed, and 0 if another driver sent it
 * @param lagMicros how late the driver turned to each of the same requests
 * @param precise whether each event loop had a CPU of its own, kept it awake, and polled for due times
 * @param journeys null without journeys. With them, all else here counts steps, and the two arrays above are empty
 * @param failedRenewals how often a repeated setup failed, by a message that holds no secret
 */
@SuppressWarnings("ArrayRecordComponent") // There are many values, and reports are never compared.
public record LoadReport(
        List<Request> requests,
        List<Second> seconds,
        String lag,
        List<Stall> stalls,
        List<Slow> slowest,
        long slowestStride,
        int[] traceMicros,
        int[] lagMicros,
        long okInWindow,
        long resent,
        long connectionsOpened,
        long cpuNanos,
        Set<String> exhausted,
        int eventLoops,
        String transport,
        boolean precise,
        @Nullable JourneyReport journeys,
        Map<String, Long> failedRenewals) {
    public static final int MAX_TRACED = 250_000;

    /** How many of the scheduled requests {@code slowest} represents: 5%, and at least 500. */
    public static long slowestWanted(long scheduled) {
        return Math.max(500, scheduled / 20);
    }

    /** Merges this with another event loop's report of the same window. */
    public LoadReport plus(LoadReport other) {
        return new LoadReport(
                zip(requests, other.requests, Request::plus),
                zip(seconds, other.seconds, Second::plus),
                sum(lag, other.lag),
                Stream.concat(stalls.stream(), other.stalls.stream()).toList(),
                Stream.concat(slowest.stream(), other.slowest.stream()).toList(),
                slowestStride,
                sum(traceMicros, other.traceMicros),
                sum(lagMicros, other.lagMicros),
                okInWindow + other.okInWindow,
                resent + other.resent,
                connectionsOpened + other.connectionsOpened,
                cpuNanos + other.cpuNanos,
                Stream.concat(exhausted.stream(), other.exhausted.stream()).collect(Collectors.toSet()),
                eventLoops + other.eventLoops,
                transport,
                precise && other.precise,
                journeys == null || other.journeys == null ? null : journeys.plus(other.journeys),
                sum(failedRenewals, other.failedRenewals));
    }

    static <T> List<T> zip(List<T> these, List<T> those, BiFunction<T, T, T> plus) {
        return IntStream.range(0, these.size())
                .mapToObj(i -> plus.apply(these.get(i), those.get(i)))
                .toList();
    }

    private static int[] sum(int[] these, int[] those) {
        return IntStream.range(0, these.length).map(i -> these[i] + those[i]).toArray();
    }

    private static String sum(String histogram, String other) {
        return Histograms.encode(Histograms.merge(List.of(histogram, other)));
    }

    private static Map<String, Long> sum(Map<String, Long> these, Map<String, Long> those) {
        Map<String, Long> both = new TreeMap<>(these);
        those.forEach((kind, count) -> both.merge(kind, count, Long::sum));
        return both;
    }

    /**
     * One named request.
     *
     * @param failures by kind
     * @param notSent steps that never fell due, since an earlier step of their journey did not succeed
     */
    public record Request(
            String name,
            long ok,
            Map<String, Long> failures,
            long timedOut,
            long dropped,
            long notSent,
            String okLatency) {
        Request plus(Request other) {
            return new Request(
                    name,
                    ok + other.ok,
                    sum(failures, other.failures),
                    timedOut + other.timedOut,
                    dropped + other.dropped,
                    notSent + other.notSent,
                    sum(okLatency, other.okLatency));
        }
    }

    /** The requests that fell due in one second, and the steps that were not sent because one of them failed. */
    public record Second(long scheduled, long ok, String okLatency) {
        Second plus(Second other) {
            return new Second(scheduled + other.scheduled, ok + other.ok, sum(okLatency, other.okLatency));
        }
    }

    /** A slow request. It ranks by its latency, or as the timeout when it did not succeed. */
    public record Slow(long rankNanos, long dueNanos, long endNanos, boolean ok, int replica) {}
}

package dev.throttlelab.agent.wire;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What one driver measured. Histograms are the text of {@link Histograms}, and hold successes alone.
 *
 * @param slowest each stands for {@code slowestStride} requests
 */
public record LoadReport(
        List<Request> requests,
        List<Second> seconds,
        String lag,
        List<Slow> slowest,
        long slowestStride,
        long okInWindow,
        long resent,
        long connectionsOpened,
        long cpuNanos,
        Set<String> exhausted,
        int eventLoops,
        String transport) {
    /** One named request; {@code failures} counts by kind. */
    public record Request(
            String name, long ok, Map<String, Long> failures, long timedOut, long dropped, String okLatency) {}

    /** The requests that fell due in one second. */
    public record Second(long scheduled, long ok, String okLatency) {}

    /** A slow request. It ranks by its latency, or as the timeout when it did not succeed. */
    public record Slow(long rankNanos, long dueNanos, long endNanos, boolean ok, int replica) {}
}

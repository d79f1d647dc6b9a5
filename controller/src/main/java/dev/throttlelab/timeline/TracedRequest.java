package dev.throttlelab.timeline;

/**
 * One request of a window, with when it ended.
 *
 * @param kind its position among the plan's requests
 * @param lagNanos how late the driver turned to it
 */
public record TracedRequest(long dueNanos, long endNanos, int kind, int replica, boolean ok, long lagNanos) {
    public long latencyNanos() {
        return endNanos - dueNanos;
    }
}

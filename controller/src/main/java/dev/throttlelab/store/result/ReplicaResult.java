package dev.throttlelab.store.result;

import org.jspecify.annotations.Nullable;

/**
 * One copy of a service.
 *
 * @param start null if it already ran, or is the model's
 * @param probe null if its counters could not be read, as for a URL with no {@code container} or {@code cgroup}
 * @param tenant null without contention
 */
public record ReplicaResult(
        @Nullable Start start,
        @Nullable ProbeResult probe,
        @Nullable TenantResult tenant) {
    /** A replica of which only the counters are known. */
    public static ReplicaResult of(ProbeResult probe) {
        return new ReplicaResult(null, probe, null);
    }

    /**
     * How its runtime started it.
     *
     * @param node the Kubernetes node
     * @param machine its kernel, CPU model and CPU count, to detect nodes that differ
     * @param readyNanos from its start until it was ready
     */
    public record Start(
            @Nullable String node, String machine, @Nullable String imageDigest, long readyNanos) {}
}

package dev.throttlelab.store.result;

import org.jspecify.annotations.Nullable;

/**
 * One copy of the target, as its runtime reports it.
 *
 * @param node the Kubernetes node
 * @param machine its kernel, CPU model and CPU count, to detect nodes that differ
 * @param readyNanos from its start until it was ready
 */
public record TargetResult(
        @Nullable String node, String machine, @Nullable String imageDigest, long readyNanos) {}

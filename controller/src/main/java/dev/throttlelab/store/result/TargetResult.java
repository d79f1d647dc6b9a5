package dev.throttlelab.store.result;

import org.jspecify.annotations.Nullable;

/**
 * One copy of the target, as its runtime saw it.
 *
 * @param node the Kubernetes node
 * @param machine its kernel, CPU model and CPU count, to tell unlike nodes apart
 * @param readyNanos from its start until it was ready
 */
public record TargetResult(
        @Nullable String node, String machine, @Nullable String imageDigest, long readyNanos) {}

package dev.throttlelab.store.result;

/**
 * What {@code warmup: auto} did.
 *
 * @param requests how many it sent
 * @param fast whether it was free to pass the plan's rate and to lift quotas
 * @param lifted whether it lifted a quota, and failed to lift none
 */
public record WarmupResult(long requests, boolean fast, boolean lifted) {}

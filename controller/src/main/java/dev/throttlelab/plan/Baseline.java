package dev.throttlelab.plan;

import org.jspecify.annotations.Nullable;

/**
 * The value of one axis with which its other values are compared, as a full key and its text in a cell's settings.
 *
 * @param threshold the change that matters, if the plan names one
 * @param gate null for a sweep with a fixed number of repetitions
 */
public record Baseline(
        String key,
        String value,
        @Nullable Double threshold,
        @Nullable Gate gate) {
    public static @Nullable Gate gateOf(@Nullable Baseline baseline) {
        return baseline == null ? null : baseline.gate;
    }
}

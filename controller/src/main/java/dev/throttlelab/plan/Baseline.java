package dev.throttlelab.plan;

import org.jspecify.annotations.Nullable;

/**
 * The value of one axis with which its other values are compared, as a full key and its text in a cell's settings.
 *
 * @param threshold the change that matters, if the plan names one
 */
public record Baseline(String key, String value, @Nullable Double threshold) {}

package dev.throttlelab.api.protocol;

import org.jspecify.annotations.Nullable;

/** How the current stretch of load stands: {@code done} once every request has ended. */
public record LoadProgress(boolean done, @Nullable Long p99Micros) {}

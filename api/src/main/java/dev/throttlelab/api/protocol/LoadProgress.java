package dev.throttlelab.api.protocol;

import org.jspecify.annotations.Nullable;

/** The progress of the warm-up or the window: {@code done} once every request has ended. */
public record LoadProgress(boolean done, @Nullable Long p99Micros) {}

package dev.throttlelab.watch;

import dev.throttlelab.input.accesslog.LogOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is asked of a recording.
 *
 * @param requests an access log with durations
 * @param limits to try in the model; empty for a usual spread
 * @param maxDelay the delay that a limit may add
 */
public record WatchQuestions(@Nullable Path requests, LogOptions logOptions, List<Double> limits, Duration maxDelay) {}

package dev.throttlelab.search;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;

/** A trial that a search asks for. */
public record SearchStep(Cell cell, int repetition, Trial.Purpose purpose) {
    private static final long MAX_SECONDS = Duration.ofDays(1).toSeconds();

    /** A value for {@code load.duration} or {@code load.warmup}, in whole seconds. */
    static Duration duration(double seconds) {
        return Duration.ofSeconds(Math.min(MAX_SECONDS, (long) Math.ceil(seconds)));
    }
}

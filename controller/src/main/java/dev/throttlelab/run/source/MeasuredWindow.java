package dev.throttlelab.run.source;

import dev.throttlelab.run.trial.LiveStarts;
import dev.throttlelab.run.trial.TrialOutcome;
import java.time.Instant;

/**
 * A window as it was measured.
 *
 * @param place among the windows of its start, from 1
 */
public record MeasuredWindow(PendingTrial trial, int place, Instant startedAt, TrialOutcome outcome) {
    /** Measures it as the next window of the only start. */
    static MeasuredWindow next(PendingTrial trial, LiveStarts starts) {
        return new MeasuredWindow(trial, starts.windows() + 1, Instant.now(), starts.measure(trial.window()));
    }
}

package dev.throttlelab.run;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.run.trial.RunningTrial;
import dev.throttlelab.run.trial.TrialListener;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.TrialPhase;
import dev.throttlelab.run.trial.TrialRunner;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.runtime.Slot;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A target that stays up between the windows of a search, with its limit changed in place. Where that fails, the window is
 * measured on a fresh start instead. For one thread at a time.
 */
final class WarmTarget implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WarmTarget.class);

    /** A warm target needs only its connections opened again. */
    private static final Duration WARMUP = Duration.ofSeconds(2);

    private static final TrialListener SILENT = (phase, p99Micros) -> {};

    private final TrialRunner runner;
    private final Slot slot;
    private Cell started;
    private RunningTrial trial;
    private TrialListener listener = SILENT;
    private int windows;
    private boolean changesInPlace = true;

    WarmTarget(TrialRunner runner, Cell cell, Slot slot) {
        this.runner = runner;
        this.slot = slot;
        this.started = cell;
        this.trial = runner.start(cell, slot, this::report);
    }

    Slot slot() {
        return slot;
    }

    /** The slot was chosen for the limit that the target started with, and may be too small for a higher one. */
    boolean canMeasure(Cell cell) {
        return changesInPlace
                && requireNonNullElse(cell.limits().quotaMicros(), 0L)
                        <= requireNonNullElse(started.limits().quotaMicros(), 0L);
    }

    /** The window as it will be measured if nothing fails. */
    Window expected(Window window) {
        Cell cell = window.cell();
        return windows == 0 || cell.load().warmup().compareTo(WARMUP) <= 0
                ? window
                : new Window(Cells.withSetting(cell, "load.warmup", WARMUP.toSeconds() + "s"), window.repetition());
    }

    MeasuredWindow measure(Window window, TrialListener progress) {
        listener = progress;
        try {
            if (windows > 0) {
                Window brief = expected(window);
                TrialOutcome outcome = trial.measure(brief);
                if (!(outcome instanceof TrialOutcome.Failed failed)) {
                    return new MeasuredWindow(brief, ++windows, outcome);
                }
                LOG.warn("starting afresh, since the running target could not be measured again: {}", failed.reasons());
                changesInPlace = false;
                trial.close();
                started = window.cell();
                trial = runner.start(started, slot, this::report);
            }
            windows = 1;
            return new MeasuredWindow(window, windows, trial.measure(window));
        } finally {
            listener = SILENT;
        }
    }

    private void report(TrialPhase phase, @Nullable Long p99Micros) {
        listener.onProgress(phase, p99Micros);
    }

    @Override
    public void close() {
        trial.close();
    }
}

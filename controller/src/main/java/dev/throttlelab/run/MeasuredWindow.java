package dev.throttlelab.run;

import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.Window;

/**
 * A window as it was measured.
 *
 * @param place among the windows of its start, from 1
 */
record MeasuredWindow(Window window, int place, TrialOutcome outcome) {}

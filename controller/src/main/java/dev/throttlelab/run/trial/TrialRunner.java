package dev.throttlelab.run.trial;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import java.util.List;

/** Runs trials, each on a fresh target. Several trials may run at once. */
public final class TrialRunner {
    private final TargetRuntime runtime;
    private final Secrets secrets;

    public TrialRunner(TargetRuntime runtime, Secrets secrets) {
        this.runtime = runtime;
        this.secrets = secrets;
    }

    /** A trial of this cell's target, which the caller must close. */
    public RunningTrial start(Cell cell, Slot slot, TrialListener listener) {
        return new RunningTrial(runtime, cell, slot, listener, new SecretRedactor(secrets));
    }

    /** Measures the windows in turn on one start of the target, and gives an outcome for each. */
    public List<TrialOutcome> run(List<Window> windows, Slot slot, TrialListener listener) {
        try (RunningTrial trial = start(windows.get(0).cell(), slot, listener)) {
            return windows.stream().map(trial::measure).toList();
        }
    }
}

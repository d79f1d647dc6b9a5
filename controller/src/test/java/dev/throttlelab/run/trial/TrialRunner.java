package dev.throttlelab.run.trial;

import dev.throttlelab.plan.Secrets;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import java.util.List;

/** Runs a trial outside any run. */
public record TrialRunner(TargetRuntime runtime, Secrets secrets) {
    /** Measures the windows in turn on one start of the target, and gives an outcome for each. */
    public List<TrialOutcome> run(List<Window> windows, Slot slot, TrialListener listener) {
        try (LiveStarts starts = new LiveStarts(runtime, secrets, cell -> slot)) {
            starts.reportTo(listener);
            return windows.stream().map(starts::measure).toList();
        }
    }
}

package dev.throttlelab.run.trial;

import org.jspecify.annotations.Nullable;

/** Receives a trial's progress, on the trial's thread. */
@FunctionalInterface
public interface TrialListener {
    TrialListener SILENT = (phase, p99Micros) -> {};

    /** The p99 is that of the load so far, as the slowest driver sees it; null when there is none. */
    void onProgress(TrialPhase phase, @Nullable Long p99Micros);
}

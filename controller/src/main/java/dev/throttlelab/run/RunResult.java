package dev.throttlelab.run;

import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.StoredRun;

/**
 * A run that has stopped, with whatever it measured.
 *
 * @param complete false when an outage stopped it, or the requested folder had no room for some trial
 */
public record RunResult(RunFolder folder, StoredRun run, boolean interrupted, boolean complete) {}

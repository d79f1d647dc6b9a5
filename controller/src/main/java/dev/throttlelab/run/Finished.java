package dev.throttlelab.run;

import dev.throttlelab.result.StoredRun;
import dev.throttlelab.store.RunFolder;

/**
 * A run that has stopped, with whatever it measured.
 *
 * @param storedAll false when the folder that was asked for had no room for some trial
 */
public record Finished(RunFolder folder, StoredRun run, boolean interrupted, boolean storedAll) {}

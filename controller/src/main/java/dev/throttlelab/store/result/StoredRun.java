package dev.throttlelab.store.result;

import java.util.List;

/**
 * A run as its folder holds it, finished or not.
 *
 * @param trials by sequence, every attempt included
 * @param damaged one line for each trial file that could not be read
 */
public record StoredRun(Manifest manifest, List<Trial> trials, List<String> damaged) {}

/**
 * Runs one trial through a runtime and its agents: start, warm up, measure, remove. It converts the agents' reports
 * into the stored form, and leaves judging and storing to its caller.
 */
@NullMarked
package dev.throttlelab.run.trial;

import org.jspecify.annotations.NullMarked;

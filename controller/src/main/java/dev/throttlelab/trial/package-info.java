/**
 * Runs one trial through a runtime and its agents: start, warm up, measure, remove. It turns what the agents report into
 * the stored form, and leaves judging and storing to its caller.
 */
@NullMarked
package dev.throttlelab.trial;

import org.jspecify.annotations.NullMarked;

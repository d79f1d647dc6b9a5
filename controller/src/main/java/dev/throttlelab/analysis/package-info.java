/**
 * Pure functions from stored trials to figures: summaries, validity, intervals, comparisons and history. Resampling is
 * seeded, so a run always reports the same figures.
 */
@NullMarked
package dev.throttlelab.analysis;

import org.jspecify.annotations.NullMarked;

/**
 * Builds a run's summary from its stored trials, using the packages below this one. All of them are pure, and
 * resampling is seeded, so a run always reports the same figures.
 */
@NullMarked
package dev.throttlelab.analysis;

import org.jspecify.annotations.NullMarked;

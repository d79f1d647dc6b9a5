/**
 * Shows a run's progress and the estimated time left on standard error.
 */
@NullMarked
package dev.throttlelab.run.progress;

import org.jspecify.annotations.NullMarked;

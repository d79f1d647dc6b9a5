/**
 * Watches a target that already runs. {@link LiveWatch} writes a file of samples, and {@link SampleAnalysis} turns such a
 * file, from here or from elsewhere, into the one trial of a run.
 */
@NullMarked
package dev.throttlelab.watch;

import org.jspecify.annotations.NullMarked;

/**
 * Watches targets that already run. {@link LiveWatch} has probes survey them, and keeps a {@link TargetRecord} and a file
 * of fine samples for each. {@link SampleAnalysis} works through such a file, from here or from elsewhere.
 */
@NullMarked
package dev.throttlelab.watch;

import org.jspecify.annotations.NullMarked;

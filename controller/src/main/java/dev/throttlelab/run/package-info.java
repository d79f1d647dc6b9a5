/**
 * Carries a plan out. It asks a source (a sweep or a search) for trials, places them, retries those that were not valid,
 * and stores each as it ends.
 */
@NullMarked
package dev.throttlelab.run;

import org.jspecify.annotations.NullMarked;

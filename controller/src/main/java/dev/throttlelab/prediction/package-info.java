/**
 * Runs the model for a whole plan, or for the cells of a measured run.
 */
@NullMarked
package dev.throttlelab.prediction;

import org.jspecify.annotations.NullMarked;

/**
 * Fits the model's description of a service to measured trials.
 */
@NullMarked
package dev.throttlelab.model.fit;

import org.jspecify.annotations.NullMarked;

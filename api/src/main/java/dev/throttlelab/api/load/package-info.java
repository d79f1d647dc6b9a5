/**
 * Describes the shape of a load, and computes when each request is due and which request it is. Both follow from the
 * seed alone, so every driver and the controller compute the same ones.
 */
@NullMarked
package dev.throttlelab.api.load;

import org.jspecify.annotations.NullMarked;

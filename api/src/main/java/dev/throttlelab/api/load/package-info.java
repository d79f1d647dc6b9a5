/**
 * Says when each request is due. Due times follow from the seed alone, so that every driver and the model compute the
 * same ones.
 */
@NullMarked
package dev.throttlelab.api.load;

import org.jspecify.annotations.NullMarked;

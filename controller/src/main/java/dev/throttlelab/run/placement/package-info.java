/**
 * Decides which waiting trial starts next, and on which cores or nodes.
 */
@NullMarked
package dev.throttlelab.run.placement;

import org.jspecify.annotations.NullMarked;

/**
 * A model of the kernel's CPU bandwidth control, and the search that uses it to find a limit or a rate. Both are pure:
 * the same inputs always give the same outputs.
 */
@NullMarked
package dev.throttlelab.capacity;

import org.jspecify.annotations.NullMarked;

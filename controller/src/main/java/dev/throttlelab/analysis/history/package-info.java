/**
 * Follows each cell over many stored runs, and marks lasting shifts.
 */
@NullMarked
package dev.throttlelab.analysis.history;

import org.jspecify.annotations.NullMarked;

/**
 * Merges a cell's valid trials into its figures, and evaluates its goals.
 */
@NullMarked
package dev.throttlelab.analysis.cell;

import org.jspecify.annotations.NullMarked;

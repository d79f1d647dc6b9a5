/**
 * Matches the cells of two runs, or of one run and its baseline, and gives each figure a verdict.
 */
@NullMarked
package dev.throttlelab.analysis.comparison;

import org.jspecify.annotations.NullMarked;

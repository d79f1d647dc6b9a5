/**
 * What happened in the course of a staged load: where throttling began, and how long the target took to recover from
 * each spike. Both are read from slices of time that are pooled over a cell's trials.
 */
@NullMarked
package dev.throttlelab.analysis.stage;

import org.jspecify.annotations.NullMarked;

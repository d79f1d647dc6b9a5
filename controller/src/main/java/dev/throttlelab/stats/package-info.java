/**
 * Percentiles, confidence intervals, resampling and change points. It works on latencies and series, and knows nothing
 * of plans, cells or trials.
 */
@NullMarked
package dev.throttlelab.stats;

import org.jspecify.annotations.NullMarked;

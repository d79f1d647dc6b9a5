/**
 * Pure functions that derive what charts need from stored trials and summaries: percentile curves, timelines, the
 * worst episode and the axes of a sweep. Only valid trials enter them, and none of them knows how it will be drawn.
 */
@NullMarked
package dev.throttlelab.analysis.chart;

import org.jspecify.annotations.NullMarked;

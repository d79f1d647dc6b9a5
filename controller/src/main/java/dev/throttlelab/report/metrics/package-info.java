/** The few figures of a run that dashboards follow over time, and the formats that those tools read. */
@NullMarked
package dev.throttlelab.report.metrics;

import org.jspecify.annotations.NullMarked;

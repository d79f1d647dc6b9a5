/** Ranks the targets of a watch by harm, and groups replicas by workload, for the live table and the reports alike. */
@NullMarked
package dev.throttlelab.analysis.fleet;

import org.jspecify.annotations.NullMarked;

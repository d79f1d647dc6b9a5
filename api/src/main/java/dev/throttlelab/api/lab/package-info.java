/**
 * Declares the scheduler labs and their settings. The controller checks plans against these declarations, and the
 * agent runs the workloads.
 */
@NullMarked
package dev.throttlelab.api.lab;

import org.jspecify.annotations.NullMarked;

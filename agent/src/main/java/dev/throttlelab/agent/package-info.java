/**
 * The small process that runs beside the kernel under test, as driver and probe, as the built-in target, or as a lab.
 */
@NullMarked
package dev.throttlelab.agent;

import org.jspecify.annotations.NullMarked;

/**
 * Runs a user's k6 script as the load of one window, and turns k6's record of each request into what our own drivers
 * report. k6 is a child of the controller, so it is outside every quota and shares the first driver's clock.
 */
@NullMarked
package dev.throttlelab.run.k6;

import org.jspecify.annotations.NullMarked;

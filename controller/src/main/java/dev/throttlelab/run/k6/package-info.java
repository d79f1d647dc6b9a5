/**
 * Runs a user's k6 script as the load of one window, and turns k6's record of each request into what our own drivers
 * report. k6 runs on the controller's kernel, outside every quota, and shares the first driver's clock.
 */
@NullMarked
package dev.throttlelab.run.k6;

import org.jspecify.annotations.NullMarked;

/**
 * Reads the requests of an access log or a CSV file, one at a time and in constant memory. It knows nothing of cells or
 * of load, so anything that needs past requests can use it.
 */
@NullMarked
package dev.throttlelab.input.accesslog;

import org.jspecify.annotations.NullMarked;

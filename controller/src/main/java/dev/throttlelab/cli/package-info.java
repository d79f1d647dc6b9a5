/**
 * The command line: one thin class for each verb. Results go to standard output; progress, warnings and errors go to
 * standard error.
 */
@NullMarked
package dev.throttlelab.cli;

import org.jspecify.annotations.NullMarked;

/**
 * Formats numbers and makes users' text safe for a terminal. The output is the same in every locale.
 */
@NullMarked
package dev.throttlelab.text;

import org.jspecify.annotations.NullMarked;

/** Reads CSV as spreadsheets save it. */
@NullMarked
package dev.throttlelab.input.csv;

import org.jspecify.annotations.NullMarked;

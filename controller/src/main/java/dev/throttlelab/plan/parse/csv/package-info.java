/** Reads CSV as spreadsheets save it. */
@NullMarked
package dev.throttlelab.plan.parse.csv;

import org.jspecify.annotations.NullMarked;

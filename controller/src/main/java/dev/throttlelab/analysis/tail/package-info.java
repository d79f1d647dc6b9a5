/** Where the time of a cell's slowest requests went, and what caused it. */
@NullMarked
package dev.throttlelab.analysis.tail;

import org.jspecify.annotations.NullMarked;

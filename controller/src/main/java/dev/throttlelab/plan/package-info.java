/**
 * A checked plan and its cells, as immutable records. {@code plan.parse} makes them from text.
 */
@NullMarked
package dev.throttlelab.plan;

import org.jspecify.annotations.NullMarked;

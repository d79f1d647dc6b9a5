/**
 * Declares keys with their value types, their defaults, and the JSON Schema that follows from them.
 */
@NullMarked
package dev.throttlelab.plan.parse.schema;

import org.jspecify.annotations.NullMarked;

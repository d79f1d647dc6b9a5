/**
 * Every key of a plan, with the value types that only one key uses.
 */
@NullMarked
package dev.throttlelab.plan.parse.keys;

import org.jspecify.annotations.NullMarked;

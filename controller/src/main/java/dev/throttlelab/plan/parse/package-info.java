/**
 * Reads a plan, checks it, and expands its axes into cells. Everything wrong with a plan is found here, before
 * anything starts.
 */
@NullMarked
package dev.throttlelab.plan.parse;

import org.jspecify.annotations.NullMarked;

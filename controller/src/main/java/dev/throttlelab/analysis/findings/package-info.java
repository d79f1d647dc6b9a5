/**
 * Finds what is worth saying about a whole run, such as the effect of an axis or the cause of the tail.
 */
@NullMarked
package dev.throttlelab.analysis.findings;

import org.jspecify.annotations.NullMarked;

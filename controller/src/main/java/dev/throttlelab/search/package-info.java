/**
 * Decides which limit or rate to measure next, and when an answer stands. Every step follows from the stored trials
 * alone, so a resumed search continues as it would have.
 */
@NullMarked
package dev.throttlelab.search;

import org.jspecify.annotations.NullMarked;

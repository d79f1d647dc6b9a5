/**
 * Reads what trials measured, and decides whether each is valid. Only valid trials enter a figure.
 */
@NullMarked
package dev.throttlelab.analysis.trial;

import org.jspecify.annotations.NullMarked;

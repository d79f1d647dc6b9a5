/**
 * Parses and prints single values: numbers, durations, sizes, goals and command lines, in the spellings that people
 * use.
 */
@NullMarked
package dev.throttlelab.plan.parse.units;

import org.jspecify.annotations.NullMarked;

/**
 * Turns the JSON of format 1 into that of format 2 as it is read; the files are never rewritten. No other package knows
 * of format 1. Each change to a stored record has a class here, which {@link dev.throttlelab.store.upgrade.Upgrade} lists.
 */
@NullMarked
package dev.throttlelab.store.upgrade;

import org.jspecify.annotations.NullMarked;

/**
 * Has Compose resolve the user's files, and reads services and limits from what it prints. That text holds the values of
 * variables, so it stays in memory.
 */
@NullMarked
package dev.throttlelab.input.compose;

import org.jspecify.annotations.NullMarked;

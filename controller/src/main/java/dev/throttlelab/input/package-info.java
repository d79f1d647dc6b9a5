/** Reads the files that users bring to a plan or a watch: access logs, CSV tables and replays. */
@NullMarked
package dev.throttlelab.input;

import org.jspecify.annotations.NullMarked;

/**
 * The sources that say which trials a run needs: a sweep, a search or a gate.
 */
@NullMarked
package dev.throttlelab.run.source;

import org.jspecify.annotations.NullMarked;

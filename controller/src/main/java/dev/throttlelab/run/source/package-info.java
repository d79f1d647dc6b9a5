/**
 * The sources that say which trials a run needs: a sweep or a search.
 */
@NullMarked
package dev.throttlelab.run.source;

import org.jspecify.annotations.NullMarked;

/**
 * Sets a window's requests against what the probes saw, while both are still in memory: where the slowest requests' time
 * went, and how long every request would have taken without the quota. Only the results are stored.
 */
@NullMarked
package dev.throttlelab.run.tail;

import org.jspecify.annotations.NullMarked;

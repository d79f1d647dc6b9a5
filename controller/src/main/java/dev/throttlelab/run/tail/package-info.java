/**
 * Sets a window's requests against what the probes saw, while both are still in memory: where the slowest requests' time
 * went, and how long every request would have taken without the quota. It also keeps a compact form of both, from which costs are estimated and the model learns.
 */
@NullMarked
package dev.throttlelab.run.tail;

import org.jspecify.annotations.NullMarked;

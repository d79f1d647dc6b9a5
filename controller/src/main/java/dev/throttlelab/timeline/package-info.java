/**
 * The one way from a cgroup's samples to when it was frozen, running, waiting or idle, and from that and its requests to a
 * tail. Runs and watches share it. It knows nothing of the work behind the requests, which is for {@code demand}.
 */
@NullMarked
package dev.throttlelab.timeline;

import org.jspecify.annotations.NullMarked;

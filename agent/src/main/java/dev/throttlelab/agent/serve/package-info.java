/**
 * The built-in target: an endpoint that burns a fixed amount of thread CPU time for each request, with a choice of
 * threading, access log and noisy neighbor.
 */
@NullMarked
package dev.throttlelab.agent.serve;

import org.jspecify.annotations.NullMarked;

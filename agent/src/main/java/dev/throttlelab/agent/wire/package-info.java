/**
 * Orders and results that cross the network between the controller and its agents, as immutable records. Both ends
 * come from one build, so these may change freely; the stored form is the controller's own.
 */
@NullMarked
package dev.throttlelab.agent.wire;

import org.jspecify.annotations.NullMarked;

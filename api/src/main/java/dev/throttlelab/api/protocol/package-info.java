/**
 * The routes of an agent, and the orders and reports that cross the network, as immutable records. Both ends come from
 * one build, so these may change freely.
 */
@NullMarked
package dev.throttlelab.api.protocol;

import org.jspecify.annotations.NullMarked;

/**
 * How an agent takes orders: routes behind the run's token, the driver and probe that serve them, and the lease and
 * lifeline that end an agent whose controller is gone.
 */
@NullMarked
package dev.throttlelab.agent.control;

import org.jspecify.annotations.NullMarked;

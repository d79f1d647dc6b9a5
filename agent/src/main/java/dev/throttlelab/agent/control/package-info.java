/**
 * The agent's control routes, which need the run's token, and the driver and probe roles that serve them.
 */
@NullMarked
package dev.throttlelab.agent.control;

import org.jspecify.annotations.NullMarked;

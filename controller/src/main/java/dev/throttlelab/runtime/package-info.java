/**
 * Where targets run. One interface, with Docker, plain cgroups and Kubernetes beneath it, starts a trial's agents and
 * targets under their limits and removes them again.
 */
@NullMarked
package dev.throttlelab.runtime;

import org.jspecify.annotations.NullMarked;

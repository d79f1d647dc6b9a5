/**
 * Targets that already run. Nothing is started or limited: drivers run on the controller's machine, and a probe
 * watches the service's cgroup if the plan names one.
 */
@NullMarked
package dev.throttlelab.runtime.url;

import org.jspecify.annotations.NullMarked;

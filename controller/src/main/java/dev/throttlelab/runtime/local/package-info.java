/**
 * Targets as child processes, each in a cgroup of its own, on v1 or v2, as root or through systemd's user delegation.
 * Agents for URL targets run here too.
 */
@NullMarked
package dev.throttlelab.runtime.local;

import org.jspecify.annotations.NullMarked;

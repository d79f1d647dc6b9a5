/**
 * Scheduler workloads that need no HTTP load. Each is one class, listed in {@link dev.throttlelab.agent.lab.Labs};
 * plans, runtimes and reports learn all they need from that class.
 */
@NullMarked
package dev.throttlelab.agent.lab;

import org.jspecify.annotations.NullMarked;

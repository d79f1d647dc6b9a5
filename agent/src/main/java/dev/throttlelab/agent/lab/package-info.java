/**
 * Scheduler workloads that need no HTTP load. Each is one class, chosen by {@code Lab.of}; reports draw any of them
 * from its outcome alone.
 */
@NullMarked
package dev.throttlelab.agent.lab;

import org.jspecify.annotations.NullMarked;

/**
 * Runs targets as pods, each with a probe beside it, and drives them from other pods. Only control calls pass through
 * the API server. Everything is owned by a driver's Job, which ends when the heartbeats stop, so the cluster
 * removes a run whose controller was killed.
 */
@NullMarked
package dev.throttlelab.runtime.kubernetes;

import org.jspecify.annotations.NullMarked;

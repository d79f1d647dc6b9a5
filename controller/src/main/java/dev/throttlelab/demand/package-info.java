/**
 * Works out the work behind a target's requests from its timeline: what each cost, how they queued, and whether they needed the whole quota.
 */
@NullMarked
package dev.throttlelab.demand;

import org.jspecify.annotations.NullMarked;

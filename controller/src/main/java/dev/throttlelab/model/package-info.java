/**
 * Simulates the kernel's CPU bandwidth control and a service under it, event by event. It is pure: the same inputs
 * always give the same outputs.
 */
@NullMarked
package dev.throttlelab.model;

import org.jspecify.annotations.NullMarked;

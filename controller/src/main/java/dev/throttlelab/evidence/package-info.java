/**
 * What a trial keeps beside its result: its requests, and each replica's raw samples. Every conclusion about frozen time and
 * the tail is derived here, in the same way from a window that has just ended as from one that was stored.
 */
@NullMarked
package dev.throttlelab.evidence;

import org.jspecify.annotations.NullMarked;

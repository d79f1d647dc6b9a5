/**
 * The run folder: a manifest, the plan, one immutable folder for each trial, and the reports made from them. Every file
 * arrives by atomic rename, so a reader sees whole files or none.
 */
@NullMarked
package dev.throttlelab.store;

import org.jspecify.annotations.NullMarked;

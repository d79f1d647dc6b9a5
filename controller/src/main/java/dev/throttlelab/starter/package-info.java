/**
 * Writes the first plan for {@code init}. {@code StackPlan} points at Compose files or manifests, and picks the
 * {@code Candidate} that takes the load. {@code SinglePlan} describes an image or a command, with its {@code RuntimeAxis}.
 */
@NullMarked
package dev.throttlelab.starter;

import org.jspecify.annotations.NullMarked;

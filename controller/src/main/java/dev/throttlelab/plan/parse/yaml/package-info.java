/**
 * Reads YAML or JSON into a tree that remembers the line of every value, and collects the problems found in it.
 */
@NullMarked
package dev.throttlelab.plan.parse.yaml;

import org.jspecify.annotations.NullMarked;

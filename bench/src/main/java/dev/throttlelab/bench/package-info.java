/**
 * The programs behind the scripts in {@code bench}, which measure the figures in the docs. They use the controller's
 * test fixtures, and are no part of a release.
 */
@NullMarked
package dev.throttlelab.bench;

import org.jspecify.annotations.NullMarked;

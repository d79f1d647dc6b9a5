/**
 * Targets as containers. Testcontainers finds the engine and speaks to it; containers are made and removed here, by
 * label, so that no helper image is ever pulled.
 */
@NullMarked
package dev.throttlelab.runtime.docker;

import org.jspecify.annotations.NullMarked;

/**
 * The diagnostic log. Other packages write to it through SLF4J; this one removes the secrets, and sends each entry to
 * the run's folder and, with {@code --verbose}, to standard error.
 */
@NullMarked
package dev.throttlelab.log;

import org.jspecify.annotations.NullMarked;

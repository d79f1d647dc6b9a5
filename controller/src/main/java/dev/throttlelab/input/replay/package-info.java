/** Makes the log that a plan replays: its requests in the order of arrival, grouped under names, and packed. */
@NullMarked
package dev.throttlelab.input.replay;

import org.jspecify.annotations.NullMarked;

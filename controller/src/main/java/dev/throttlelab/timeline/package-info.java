/**
 * What a target was doing at each moment, and when each of its requests was open. It knows nothing of the work behind them, which is for {@code demand}.
 */
@NullMarked
package dev.throttlelab.timeline;

import org.jspecify.annotations.NullMarked;

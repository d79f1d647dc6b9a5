package dev.throttlelab.timeline;

import org.jspecify.annotations.Nullable;

/**
 * A target's use of the CPU over a window and its drain, in microseconds for each bin of {@code binNanos}.
 *
 * @param resolutionNanos the kernel's tick, the sampling interval or a bin, whichever is longest
 * @param waitMicros time in which a thread was runnable and none was running; null if too few threads could be read
 */
@SuppressWarnings("ArrayRecordComponent") // There are many values, and activities are never compared.
public record Activity(long binNanos, long resolutionNanos, int[] usageMicros, int @Nullable [] waitMicros) {}

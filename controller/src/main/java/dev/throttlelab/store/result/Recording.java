package dev.throttlelab.store.result;

import java.util.List;

/**
 * The opening part of a window in which the quota hardly interfered: the first replica's requests, in the order in which
 * they fell due, and its use of the CPU meanwhile. The model replays it under other limits. Series are {@link PackedInts}.
 *
 * @param nanos how much of the window it covers. The usage goes on until the last request has ended
 * @param resolutionNanos how far usage may lie from the time at which it is recorded
 * @param gapMicros for each request, the time since the one before fell due
 * @param latencyMicros for each request, its latency; negative if it did not succeed
 * @param frozenMicros for each request, the frozen part of its latency
 * @param kinds for each request, its position in {@code names}
 * @param usageMicros CPU time in each bin of {@code binNanos}
 */
public record Recording(
        long nanos,
        long binNanos,
        long resolutionNanos,
        List<String> names,
        String gapMicros,
        String latencyMicros,
        String frozenMicros,
        String kinds,
        String usageMicros) {}

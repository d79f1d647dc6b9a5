package dev.throttlelab.api.protocol;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How the built-in target behaves.
 *
 * @param threads the pool's size; null for the processor count that the JVM sees
 */
public record ServeOrder(
        long burnNanos,
        @Nullable Integer threads,
        Threading threading,
        AccessLog accessLog,
        @Nullable Neighbor neighbor) {
    /** The most CPU time that one request may burn. */
    public static final Duration MAX_BURN = Duration.ofSeconds(10);

    /** Which thread burns a request's CPU time. */
    public enum Threading {
        POOL,
        PER_REQUEST,
        EVENT_LOOP,
        VIRTUAL
    }

    /** How a line for each request reaches a file. */
    public enum AccessLog {
        NONE,
        UNBUFFERED,
        BUFFERED
    }

    /** A CPU-bound process beside the server, inside the same limits. */
    public record Neighbor(int threads, int nice) {
        /** As many threads as it has CPUs to run on. */
        public static final int ONE_PER_CPU = 0;
    }
}

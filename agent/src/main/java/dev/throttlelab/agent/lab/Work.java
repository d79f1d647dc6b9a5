package dev.throttlelab.agent.lab;

import java.util.concurrent.atomic.AtomicLong;

/** Arithmetic that never blocks, allocates or leaves the registers. One iteration is one xorshift step. */
final class Work {
    /** Iterations between looks at the clock: a few microseconds. */
    private static final int CHUNK = 2_000;

    /** Results end here, so that the JIT must compute them. */
    private static final AtomicLong SINK = new AtomicLong();

    private Work() {}

    static void warmUp() {
        Timing.warmUp(() -> {
            until(System.nanoTime() + 20_000);
            exactly(10 * CHUNK);
        });
    }

    /** Works until {@link System#nanoTime} passes the deadline, and returns the iterations done. */
    static long until(long deadlineNanos) {
        long state = deadlineNanos | 1;
        long iterations = 0;
        while (System.nanoTime() - deadlineNanos < 0) {
            state = chunk(state);
            iterations += CHUNK;
        }
        keep(state);
        return iterations;
    }

    /** Does that many iterations, rounded up to a whole chunk, and returns the iterations done. */
    static long exactly(long wanted) {
        long state = System.nanoTime() | 1;
        long iterations = 0;
        while (iterations < wanted) {
            state = chunk(state);
            iterations += CHUNK;
        }
        keep(state);
        return iterations;
    }

    static void keep(long result) {
        SINK.set(result);
    }

    private static long chunk(long seed) {
        long state = seed;
        for (int i = 0; i < CHUNK; i++) {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
        }
        return state;
    }
}

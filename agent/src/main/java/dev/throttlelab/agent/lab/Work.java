package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Arithmetic;
import java.util.concurrent.atomic.AtomicLong;

/** A lab's busy work. One iteration is one xorshift step. */
final class Work {
    /** Results end here, so that the JIT must compute them. */
    private static final AtomicLong SINK = new AtomicLong();

    private Work() {}

    static void warmUp() {
        Timing.warmUp(() -> {
            until(System.nanoTime() + 20_000);
            exactly(10 * Arithmetic.STEPS);
        });
    }

    /** Works until {@link System#nanoTime} passes the deadline, and returns the iterations done. */
    static long until(long deadlineNanos) {
        long state = deadlineNanos | 1;
        long iterations = 0;
        while (System.nanoTime() - deadlineNanos < 0) {
            state = Arithmetic.chunk(state);
            iterations += Arithmetic.STEPS;
        }
        keep(state);
        return iterations;
    }

    /** Does that many iterations, rounded up to a whole chunk, and returns the iterations done. */
    static long exactly(long wanted) {
        long state = System.nanoTime() | 1;
        long iterations = 0;
        while (iterations < wanted) {
            state = Arithmetic.chunk(state);
            iterations += Arithmetic.STEPS;
        }
        keep(state);
        return iterations;
    }

    static void keep(long result) {
        SINK.set(result);
    }
}

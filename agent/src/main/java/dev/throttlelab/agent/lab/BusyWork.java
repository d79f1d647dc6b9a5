package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Xorshift;
import java.util.concurrent.atomic.AtomicLong;

/** A lab's busy work. One iteration is one xorshift step. */
final class BusyWork {
    /** Results are stored here, so that the JIT must compute them. */
    private static final AtomicLong SINK = new AtomicLong();

    private BusyWork() {}

    static void warmUp() {
        MicroTimer.warmUp(() -> {
            until(System.nanoTime() + 20_000);
            exactly(10 * Xorshift.STEPS);
        });
    }

    /** Works until {@link System#nanoTime} passes the deadline, and returns the iterations done. */
    static long until(long deadlineNanos) {
        long state = deadlineNanos | 1;
        long iterations = 0;
        while (System.nanoTime() - deadlineNanos < 0) {
            state = Xorshift.chunk(state);
            iterations += Xorshift.STEPS;
        }
        keep(state);
        return iterations;
    }

    /** Does that many iterations, rounded up to a whole chunk, and returns the iterations done. */
    static long exactly(long wanted) {
        long state = System.nanoTime() | 1;
        long iterations = 0;
        while (iterations < wanted) {
            state = Xorshift.chunk(state);
            iterations += Xorshift.STEPS;
        }
        keep(state);
        return iterations;
    }

    static void keep(long result) {
        SINK.set(result);
    }
}

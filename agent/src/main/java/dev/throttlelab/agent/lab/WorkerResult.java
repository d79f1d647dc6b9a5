package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * One thread's work, as the kernel accounted for it.
 *
 * @param elapsedNanos from the common start time, so it includes the first wait for a CPU
 */
record WorkerResult(
        long iterations, long elapsedNanos, long cpuNanos, long voluntarySwitches, long involuntarySwitches) {
    /** Sleeps until the start, then measures work that returns its iterations. */
    static WorkerResult from(long startNanos, LongSupplier work) {
        for (long wait = startNanos - System.nanoTime(); wait > 0; wait = startNanos - System.nanoTime()) {
            LockSupport.parkNanos(wait);
        }
        Libc.Usage before = Libc.threadUsage();
        long cpuBefore = Libc.threadCpuNanos();
        long iterations = work.getAsLong();
        long elapsed = System.nanoTime() - startNanos;
        long cpu = Libc.threadCpuNanos() - cpuBefore;
        Libc.Usage used = Libc.threadUsage().minus(before);
        return new WorkerResult(iterations, elapsed, cpu, used.voluntarySwitches(), used.involuntarySwitches());
    }

    /** Both threads together: sums, and the later end. */
    WorkerResult plus(WorkerResult other) {
        return new WorkerResult(
                iterations + other.iterations,
                Math.max(elapsedNanos, other.elapsedNanos),
                cpuNanos + other.cpuNanos,
                voluntarySwitches + other.voluntarySwitches,
                involuntarySwitches + other.involuntarySwitches);
    }
}

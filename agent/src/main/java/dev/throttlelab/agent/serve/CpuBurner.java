package dev.throttlelab.agent.serve;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Xorshift;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.function.LongSupplier;

/** Spends CPU time, not wall time, so that a frozen thread still has all its work to do when it resumes. */
final class CpuBurner {
    @SuppressWarnings("unused") // Written so that the compiler cannot drop the work.
    private static volatile long sink;

    private final LongSupplier threadCpuNanos;

    /** A virtual thread has no CPU clock of its own; its carrier's is used, since a burn never yields. */
    CpuBurner(boolean virtual) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        this.threadCpuNanos = virtual ? Libc::threadCpuNanos : threads::getCurrentThreadCpuTime;
    }

    void spend(long nanos) {
        long now = threadCpuNanos.getAsLong();
        long end = now + nanos;
        while (now < end) {
            sink = Xorshift.chunk(now | 1);
            now = threadCpuNanos.getAsLong();
        }
    }
}

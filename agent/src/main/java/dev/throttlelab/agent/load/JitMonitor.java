package dev.throttlelab.agent.load;

import dev.throttlelab.agent.os.Threads;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Tells when this JVM's compilers have finished with some code. */
final class JitMonitor {
    private static final long QUIET_MILLIS = 40;
    private static final int QUIET_ROUNDS = 2;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final long IDLE_CPU_MILLIS = 40;

    private JitMonitor() {}

    /** Runs numbered rounds until they cause almost no compilation, or the timeout passes. */
    static void repeatUntilQuiet(IntConsumer runRound, Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        int quiet = 0;
        for (int round = 0; quiet < QUIET_ROUNDS && System.nanoTime() - deadline < 0; round++) {
            long before = compiledMillis();
            runRound.accept(round);
            awaitIdle(deadline);
            quiet = compiledMillis() - before < QUIET_MILLIS ? quiet + 1 : 0;
        }
    }

    /** Compilation time is counted only when a compilation ends, so a running one shows only as the process's CPU. */
    private static void awaitIdle(long deadline) {
        Duration used;
        do {
            Duration before = Threads.processCpu();
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            used = Threads.processCpu().minus(before);
        } while (used.toMillis() > IDLE_CPU_MILLIS && System.nanoTime() - deadline < 0);
    }

    private static long compiledMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }
}

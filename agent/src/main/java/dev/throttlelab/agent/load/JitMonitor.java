package dev.throttlelab.agent.load;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Tells when this JVM's compilers have finished with some code. */
final class JitMonitor {
    private static final long QUIET_MILLIS = 40;
    private static final int QUIET_ROUNDS = 2;
    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final long RESTING_CPU_MILLIS = 40;

    private JitMonitor() {}

    /** Plays numbered rounds until they give the compilers next to nothing to do, or the time is up. */
    static void repeatUntilQuiet(IntConsumer play, Duration longest) {
        long deadline = System.nanoTime() + longest.toNanos();
        int quiet = 0;
        for (int round = 0; quiet < QUIET_ROUNDS && System.nanoTime() - deadline < 0; round++) {
            long before = compiledMillis();
            play.accept(round);
            awaitRest(deadline);
            quiet = compiledMillis() - before < QUIET_MILLIS ? quiet + 1 : 0;
        }
    }

    /** A compilation is booked only when it ends, and can outlast a round. Until then it shows as the process's CPU. */
    private static void awaitRest(long deadline) {
        Duration used;
        do {
            Duration before = cpu();
            LockSupport.parkNanos(GLANCE.toNanos());
            used = cpu().minus(before);
        } while (used.toMillis() > RESTING_CPU_MILLIS && System.nanoTime() - deadline < 0);
    }

    private static long compiledMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }
}

package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.DoubleSupplier;
import java.util.function.IntConsumer;
import java.util.stream.DoubleStream;

/** Warms code up and times operations too short to time one by one. */
final class MicroTimer {
    private static final Duration MIN_WARM_UP = Duration.ofMillis(200);
    private static final Duration MAX_WARM_UP = Duration.ofSeconds(3);
    private static final int BATCHES = 21;
    private static final int CALLS = 2_000;

    private MicroTimer() {}

    /** Repeats a batch until the JIT has compiled nothing for a while, which takes longer under a tight quota. */
    static void warmUp(Runnable batch) {
        long start = System.nanoTime();
        long quietSince = start;
        long compiled = -1;
        long now = start;
        while (now - quietSince < MIN_WARM_UP.toNanos() && now - start < MAX_WARM_UP.toNanos()) {
            batch.run();
            now = System.nanoTime();
            long total = ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
            // The loop that watches the JIT is compiled too, a millisecond at a time.
            if (compiled < 0 || total - compiled > 2) {
                compiled = total;
                quietSince = now;
            }
        }
    }

    /** The median of short samples, which leaves out the few that a preemption or the quota interrupted. */
    static double median(DoubleSupplier sample) {
        return DoubleStream.generate(sample).limit(BATCHES).sorted().toArray()[BATCHES / 2];
    }

    static long nanosOf(Runnable operation) {
        long start = System.nanoTime();
        operation.run();
        return System.nanoTime() - start;
    }

    /** Nanoseconds per operation of a loop, which receives the number of operations. */
    static double nanosEach(int operations, IntConsumer loop) {
        long start = System.nanoTime();
        loop.accept(operations);
        return (double) (System.nanoTime() - start) / operations;
    }

    /** What the native bridge adds to one {@code read} or {@code write}. */
    static double bridgeNanos() {
        IntConsumer loop = calls -> {
            for (int i = 0; i < calls; i++) {
                Libc.memchr(0, 0, 0);
            }
        };
        warmUp(() -> loop.accept(CALLS));
        return median(() -> nanosEach(CALLS, loop));
    }
}

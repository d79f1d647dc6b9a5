package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.MappedMemory;
import dev.throttlelab.agent.os.NativeFile;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.lab.LabKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.ToLongFunction;

/** Times single operations, in nanoseconds from one short batch. The caller must be pinned to one CPU. */
final class Microbenchmarks {

    private static final int CALLS = 1_000;
    private static final int ROUNDS = 100;
    private static final int MINOR_PAGES = 256;
    private static final int MAJOR_PAGES = 32;

    private Microbenchmarks() {}

    static double functionCall() {
        return MicroTimer.nanosEach(50 * CALLS, calls -> {
            long value = 0;
            for (int i = 0; i < calls; i++) {
                value = notInlined(value);
            }
            BusyWork.keep(value);
        });
    }

    /** {@link LabKind#jvmOptions} refers to this method by name. */
    private static long notInlined(long value) {
        return value + 1;
    }

    static double clockRead() {
        return MicroTimer.nanosEach(CALLS, calls -> {
            long sum = 0;
            for (int i = 0; i < calls; i++) {
                sum += System.nanoTime();
            }
            BusyWork.keep(sum);
        });
    }

    static double bridge() {
        return MicroTimer.nanosEach(CALLS, repeat(Libc::getpagesize));
    }

    static double getpid() {
        return MicroTimer.nanosEach(CALLS, repeat(Libc::getpid)) - bridge();
    }

    static double yieldAlone() {
        return MicroTimer.nanosEach(ROUNDS, repeat(Libc::sched_yield)) - bridge();
    }

    /** One yield while a second thread on the same CPU yields too. */
    static double yieldContended() {
        AtomicBoolean running = new AtomicBoolean(true);
        AtomicLong otherYields = new AtomicLong();
        CompletableFuture<Long> other = Threads.call("yielder", () -> {
            while (running.get()) {
                otherYields.incrementAndGet();
                Libc.sched_yield();
            }
            return otherYields.get();
        });
        while (otherYields.get() == 0) {
            Libc.sched_yield();
        }
        long before = otherYields.get();
        double nanos = MicroTimer.nanosEach(ROUNDS, repeat(Libc::sched_yield)) * ROUNDS;
        long yields = ROUNDS + otherYields.get() - before;
        running.set(false);
        other.join();
        return nanos / (double) yields - bridge();
    }

    /** Half a round trip over pipes, minus a write and a read without a switch. The native overhead cancels out. */
    static double threadSwitch() {
        try (PingPong pingPong = PipePingPong.withThread(0);
                NativeFile.Pipe pipe = NativeFile.pipe();
                MappedMemory buffer = MappedMemory.anonymous(1)) {
            double withoutSwitch = MicroTimer.nanosEach(ROUNDS, repeat(() -> {
                pipe.sink().write(buffer.address(), 1);
                pipe.source().read(buffer.address(), 1);
            }));
            return pingPong.run(ROUNDS, false).nanos() / (2.0 * ROUNDS) - withoutSwitch;
        }
    }

    /** A first write to a fresh page; NaN if the kernel counted no faults. */
    static double minorFault() {
        int page = Libc.getpagesize();
        try (MappedMemory memory = MappedMemory.anonymous(MINOR_PAGES * page)) {
            return faults(
                    MINOR_PAGES, Libc.Usage::minorFaults, i -> memory.bytes().put(i * page, (byte) 1));
        }
    }

    /** A first read of a file's page that is not in memory; NaN where files never leave memory, as on tmpfs. */
    static double majorFault() {
        int page = Libc.getpagesize();
        byte[] noise = new byte[MAJOR_PAGES * page];
        // A file system may store zeros without a block.
        new SplittableRandom(1).nextBytes(noise);
        try (NativeFile file = NativeFile.temporaryFile();
                MappedMemory content = MappedMemory.anonymous(noise.length)) {
            content.bytes().put(noise);
            file.write(content.address(), noise.length);
            file.evict();
            try (MappedMemory memory = MappedMemory.of(file, noise.length)) {
                return faults(
                        MAJOR_PAGES,
                        Libc.Usage::majorFaults,
                        i -> BusyWork.keep(memory.bytes().get(i * page)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double faults(int pages, ToLongFunction<Libc.Usage> counter, IntConsumer touch) {
        Libc.Usage before = Libc.threadUsage();
        long start = System.nanoTime();
        for (int i = 0; i < pages; i++) {
            touch.accept(i);
        }
        long nanos = System.nanoTime() - start;
        long faults = counter.applyAsLong(Libc.threadUsage().minus(before));
        return faults < pages / 2 ? Double.NaN : nanos / (double) faults;
    }

    private static IntConsumer repeat(Runnable operation) {
        return times -> {
            for (int i = 0; i < times; i++) {
                operation.run();
            }
        };
    }
}

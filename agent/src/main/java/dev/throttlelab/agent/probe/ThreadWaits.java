package dev.throttlelab.agent.probe;

import dev.throttlelab.api.protocol.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads how long a group's busiest threads ran and waited for a CPU, from their {@code schedstat} files. For the sampling
 * thread, except {@link #watch}.
 */
final class ThreadWaits implements AutoCloseable {
    /** Threads are read seldom enough to keep that under this share of a core. */
    private static final double CORE_SHARE = 0.005;

    private static final long MAX_READ_INTERVAL_NANOS = 100_000_000;

    private static final class WatchedThread {
        final FileChannel schedstat;
        long cpuNanos = -1;
        long waitNanos;

        WatchedThread(FileChannel schedstat) {
            this.schedstat = schedstat;
        }
    }

    private final Map<Path, WatchedThread> threads = new HashMap<>();
    private final AtomicReference<@Nullable List<Path>> wanted = new AtomicReference<>();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(128);
    private long readAt;
    private long usageAtRead;
    private long readIntervalNanos;
    private long reads;
    private long cpuNanos;
    private long waitNanos;
    private long runnableNanos;

    /** Sets the threads to read, by their folders in {@code /proc}. For any thread. */
    void watch(List<Path> tasks) {
        wanted.set(tasks);
    }

    /** Fills in the threads' columns of a sample that has the group's usage. */
    void addTo(long[] row, long now) {
        long usage = row[Samples.USAGE];
        // A wait is booked when the thread next runs, so there is nothing new to read while usage stands still.
        if (usage == usageAtRead) {
            readAt = now;
        } else if (now - readAt >= readIntervalNanos) {
            followWanted();
            long began = System.nanoTime();
            readThreads();
            long affordable = Math.min(MAX_READ_INTERVAL_NANOS, (long) ((System.nanoTime() - began) / CORE_SHARE));
            readIntervalNanos += (affordable - readIntervalNanos) / 8;
            readAt = now;
            usageAtRead = usage;
        }
        row[Samples.THREAD_READS] = reads;
        row[Samples.THREAD_CPU] = cpuNanos / 1000;
        row[Samples.THREAD_WAIT] = waitNanos / 1000;
        row[Samples.THREAD_RUNNABLE] = runnableNanos / 1000;
    }

    @Override
    public void close() {
        watch(List.of());
        followWanted();
    }

    private void readThreads() {
        long runnable = 0;
        for (WatchedThread thread : threads.values()) {
            long cpuBefore = thread.cpuNanos;
            long waitBefore = thread.waitNanos;
            if (read(thread) && cpuBefore >= 0) {
                cpuNanos += thread.cpuNanos - cpuBefore;
                runnable = Math.max(runnable, thread.cpuNanos - cpuBefore + thread.waitNanos - waitBefore);
                waitNanos += thread.waitNanos - waitBefore;
            }
        }
        reads++;
        runnableNanos += runnable;
    }

    /** False once the thread has ended. */
    private boolean read(WatchedThread thread) {
        try {
            boolean alive = thread.schedstat.read(buffer.clear(), 0) > 0;
            if (alive) {
                buffer.flip();
                thread.cpuNanos = nextNumber();
                thread.waitNanos = nextNumber();
            }
            return alive;
        } catch (IOException ended) {
            return false;
        }
    }

    private long nextNumber() {
        long value = 0;
        for (int digit; buffer.hasRemaining() && (digit = buffer.get() - '0') >= 0; ) {
            value = value * 10 + digit;
        }
        return value;
    }

    private void followWanted() {
        List<Path> tasks = wanted.getAndSet(null);
        if (tasks == null) {
            return;
        }
        Set<Path> changed = new HashSet<>(tasks);
        changed.addAll(threads.keySet());
        changed.removeIf(task -> tasks.contains(task) && threads.containsKey(task));
        for (Path task : changed) {
            try {
                WatchedThread dropped = threads.remove(task);
                if (dropped != null) {
                    dropped.schedstat.close();
                } else {
                    threads.put(task, new WatchedThread(FileChannel.open(task.resolve("schedstat"))));
                }
            } catch (IOException e) {
                // The thread has ended, or the kernel keeps no schedstat. Either lowers the coverage.
            }
        }
    }
}

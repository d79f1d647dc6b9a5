package dev.throttlelab.agent.probe;

import dev.throttlelab.api.protocol.Activity;
import dev.throttlelab.api.sampling.TimeBins;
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
 * Records when a target ran, and when it was runnable but had no CPU. The second comes from the run-queue wait in its
 * busiest threads' {@code schedstat} files. For the sampling thread, except {@link #watch}.
 */
final class ActivityRecorder implements AutoCloseable {
    /** Threads are read seldom enough to keep that under this share of a core. */
    private static final double CORE_SHARE = 0.005;

    private static final long MAX_READ_INTERVAL_NANOS = 100_000_000;

    /** If the threads read did less of the work than this, most of the waiting was missed too. */
    private static final double MIN_COVERAGE = 0.5;

    private static final class WatchedThread {
        final FileChannel schedstat;
        long cpuNanos = -1;
        long waitNanos;

        WatchedThread(FileChannel schedstat) {
            this.schedstat = schedstat;
        }
    }

    private final TimeBins usage = new TimeBins();
    private final TimeBins wait = new TimeBins();
    private final Map<Path, WatchedThread> threads = new HashMap<>();
    private final AtomicReference<@Nullable List<Path>> wanted = new AtomicReference<>();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(128);
    private long samples;
    private long sampledAt;
    private long firstUsage;
    private long lastUsage;
    private long readAt;
    private long usageAtRead;
    private long readIntervalNanos;
    private long coveredNanos;

    /** Sets the threads to read, by their folders in {@code /proc}. For any thread. */
    void watch(List<Path> tasks) {
        wanted.set(tasks);
    }

    /** Takes the group's usage so far. */
    void sample(long now, long usageNanos, long tickNanos) {
        if (samples++ == 0) {
            firstUsage = usageNanos;
        } else {
            usage.addUsage(sampledAt, now, usageNanos - lastUsage, tickNanos);
        }
        sampledAt = now;
        lastUsage = usageNanos;
        // A wait is booked when the thread next runs, so there is nothing new to read while usage stands still.
        if (usageNanos == usageAtRead) {
            readAt = now;
        } else if (now - readAt >= readIntervalNanos) {
            followWanted();
            long began = System.nanoTime();
            readThreads(now);
            long affordable = Math.min(MAX_READ_INTERVAL_NANOS, (long) ((System.nanoTime() - began) / CORE_SHARE));
            readIntervalNanos += (affordable - readIntervalNanos) / 8;
            readAt = now;
            usageAtRead = usageNanos;
        }
    }

    Activity activity(long tickNanos) {
        int[] used = usage.microsUntil(sampledAt);
        boolean covered = coveredNanos > 0 && coveredNanos >= MIN_COVERAGE * (lastUsage - firstUsage);
        return new Activity(
                usage.binNanos(),
                Math.max(Math.max(tickNanos, usage.binNanos()), sampledAt / Math.max(1, samples)),
                used,
                covered ? wait.microsUntil(sampledAt) : null);
    }

    @Override
    public void close() {
        watch(List.of());
        followWanted();
    }

    /** Takes the thread that was runnable longest. Whatever part of that time the group was not running, it waited. */
    private void readThreads(long now) {
        long runnable = 0;
        long waited = 0;
        for (WatchedThread thread : threads.values()) {
            long cpuBefore = thread.cpuNanos;
            long waitBefore = thread.waitNanos;
            if (read(thread) && cpuBefore >= 0) {
                coveredNanos += thread.cpuNanos - cpuBefore;
                runnable = Math.max(runnable, thread.cpuNanos - cpuBefore + thread.waitNanos - waitBefore);
                waited += thread.waitNanos - waitBefore;
            }
        }
        long from = Math.min(readAt, now - runnable);
        wait.add(from, now, Math.min(waited, runnable - usage.nanosBetween(from, now)));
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

package dev.throttlelab.agent.probe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a trial reads beside its samples: all counters at the end of each slice, the threads, and steal time. The last two
 * are slow to read, and are left to the scanning threads.
 */
final class WindowRecorder {
    private static final long SCAN_NANOS = 250_000_000;
    private static final int MAX_WATCHED_THREADS = 128;

    private final Cgroup cgroup;
    private final long startNanos;
    private final long windowNanos;
    private final Slices slices;
    private final ScheduledExecutorService scanning;
    private final ThreadWaits waits = new ThreadWaits();
    private final StealRecorder steal;
    private final List<Counters> marks = new ArrayList<>();
    private final Host.@Nullable StealTime ticks = Host.StealTime.now();

    /** Each watched thread takes a file descriptor, and the driver may share this process. */
    private final long watched = Math.min(MAX_WATCHED_THREADS, Host.spareDescriptors() / 32);

    private volatile boolean stopped;
    private Counters drained;
    private long nextMark;
    private long closedAt = -1;
    private long lateNanos;
    private @Nullable Long peak;

    // Guarded by this.
    private @Nullable ThreadScanner scanner;
    private boolean scannedLast;

    WindowRecorder(Cgroup cgroup, long startNanos, ProbeOrder.Window window, ScheduledExecutorService scanning) {
        this.cgroup = cgroup;
        this.startNanos = startNanos;
        this.windowNanos = requireNonNullElse(window.nanos(), Long.MAX_VALUE);
        this.slices = window.slices();
        this.scanning = scanning;
        this.steal = new StealRecorder(cgroup.limits().cpuset());
        this.drained = cgroup.counters(); // Also loads the classes, so that the opening reading is on time.
        this.nextMark = Math.min(slices.endAt(0), windowNanos);
        after(0, () -> watch(new ThreadScanner(cgroup)));
        after(-elapsed(), this::scanThreads);
        after(-elapsed() - StealRecorder.SAMPLE_NANOS, () -> followSteal(0, 0));
    }

    void open() {
        marks.add(cgroup.counters());
        lateNanos = windowNanos == Long.MAX_VALUE ? 0 : elapsed();
    }

    /** Adds the threads' columns to a sample. Returns the time until the counters are next due. */
    long sample(long now, long[] row, boolean last) {
        waits.addTo(row, now);
        if (closedAt < 0 && (now >= nextMark || last)) {
            marks.add(cgroup.counters());
            Long memory = cgroup.peakMemoryBytes();
            peak = peak == null || (memory != null && memory > peak) ? memory : peak;
            if (last || nextMark == windowNanos) {
                closedAt = Math.min(now, windowNanos);
                lateNanos = Math.max(lateNanos, now - closedAt);
            }
            nextMark = Math.min(slices.endAt(nextMark), windowNanos);
        }
        if (last) {
            drained = cgroup.counters();
        }
        return closedAt < 0 && nextMark > now ? nextMark - now : Long.MAX_VALUE;
    }

    void close() {
        stopped = true;
        waits.close();
    }

    /** For any thread, after the last sample. */
    ProbeReport.Window readings(long samplerCpuNanos) {
        Host.StealTime after = Host.StealTime.now();
        Double stealShare = after == null ? null : after.stolenShareSince(ticks);
        return new ProbeReport.Window(
                closedAt, slices, marks, drained, peak, stealShare, steal.pauses(), samplerCpuNanos, lateNanos);
    }

    /** For any thread, after the last sample. */
    synchronized List<ProbeReport.ThreadUse> threads() {
        scanThreads();
        return requireNonNull(scanner).byName();
    }

    /** Scans as the window opens and closes, and between them now and then, for threads that end early. */
    private synchronized void scanThreads() {
        if (scannedLast) {
            return;
        }
        scannedLast = stopped || elapsed() >= windowNanos;
        long cpuBefore = Threads.cpuNanos();
        long pause = SCAN_NANOS;
        if (scanner == null) {
            scanner = new ThreadScanner(cgroup);
        } else {
            watch(scanner);
            // A target with very many threads is scanned less often, to keep this under 0.5% of a core.
            pause = Math.max(pause, 200 * (Threads.cpuNanos() - cpuBefore));
        }
        after(Math.min(pause, windowNanos - Math.max(0, elapsed())), this::scanThreads);
    }

    private void watch(ThreadScanner threads) {
        waits.watch(threads.scan().stream().limit(watched).toList());
    }

    private void followSteal(long reads, long cpuNanos) {
        long before = Threads.cpuNanos();
        String stat = requireNonNullElse(KernelFiles.text(Path.of("/proc"), "stat"), "");
        steal.sample(elapsed(), stat);
        long total = cpuNanos + Threads.cpuNanos() - before;
        // A machine with very many CPUs is read less often, to keep this under 1% of a core. The first reads are slow.
        after(Math.max(StealRecorder.SAMPLE_NANOS, 100 * total / (reads + 100)), () -> followSteal(reads + 1, total));
    }

    private void after(long nanos, Runnable task) {
        Runnable unlessStopped = () -> {
            if (!stopped) {
                task.run();
            }
        };
        var unused = scanning.schedule(unlessStopped, nanos, TimeUnit.NANOSECONDS);
    }

    private long elapsed() {
        return System.nanoTime() - startNanos;
    }
}

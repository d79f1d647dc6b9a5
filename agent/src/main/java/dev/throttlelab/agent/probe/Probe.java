package dev.throttlelab.agent.probe;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.CounterReader;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.api.sampling.FreezeDetector;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Samples one cgroup over a trial's window and its drain. One thread does the fine sampling and nothing slow; another
 * scans the target's threads, and a third follows steal time.
 */
public final class Probe implements AutoCloseable {
    private static final long SAMPLE_NANOS = 2_000_000;
    private static final long SLOWEST_SAMPLE_NANOS = 5_000_000;
    private static final double CORE_SHARE = 0.02;
    private static final int SAMPLES_PER_ADJUSTMENT = 100;
    private static final long STOP_POLL_NANOS = 20_000_000;
    private static final long SCAN_NANOS = 250_000_000;
    private static final int MAX_WATCHED_THREADS = 128;

    private final Cgroup cgroup;
    private final long startNanos;
    private final long windowNanos;
    private final Slices slices;
    private final ExecutorService threads = Executors.newFixedThreadPool(3, Threads.daemons("probe"));
    private final CompletableFuture<List<ProbeReport.ThreadUse>> threadUse;
    private final CompletableFuture<List<TimeSpan>> stolen;
    private final CompletableFuture<ProbeReport> report;
    private final ActivityRecorder activity = new ActivityRecorder();
    private final CountDownLatch stop = new CountDownLatch(1);

    /** Starts sampling at the order's time. */
    public Probe(Cgroup cgroup, ProbeOrder order) {
        this.cgroup = cgroup;
        this.startNanos = order.startNanos();
        this.windowNanos = requireNonNullElse(order.windowNanos(), Long.MAX_VALUE);
        this.slices = order.slices();
        this.threadUse = CompletableFuture.supplyAsync(this::followThreads, threads);
        this.stolen = CompletableFuture.supplyAsync(this::followSteal, threads);
        this.report = CompletableFuture.supplyAsync(this::sample, threads);
    }

    /** Stops, closing the window if it is still open, and reports. Throws when the cgroup could not be read throughout. */
    public ProbeReport finish() {
        close();
        return report.join();
    }

    @Override
    public void close() {
        stop.countDown();
        threads.shutdown();
    }

    private ProbeReport sample() {
        List<CounterReader> throttled = new ArrayList<>();
        try (activity;
                CounterReader usage = new CounterReader(cgroup.source(Counter.USAGE))) {
            try {
                for (CounterReader.Source source : cgroup.throttledTime()) {
                    throttled.add(new CounterReader(source));
                }
                return sample(usage, throttled);
            } finally {
                for (CounterReader reader : throttled) {
                    reader.close();
                }
            }
        } catch (IOException e) {
            throw new IllegalStateException("the target's cgroup can no longer be read: " + e.getMessage(), e);
        }
    }

    private ProbeReport sample(CounterReader usage, List<CounterReader> throttled) throws IOException {
        Long tickNanos = tickNanos();
        long tick = requireNonNullElse(tickNanos, Host.DEFAULT_TICK_NANOS);
        CpuSet cpus = cgroup.limits().cpuset();
        FreezeDetector detector = new FreezeDetector(
                cpus == null ? Runtime.getRuntime().availableProcessors() : cpus.size(),
                tick,
                System.getProperty("os.version"));
        long step = SAMPLE_NANOS;
        long[] throttledBefore = new long[throttled.size()];
        // A freeze begins while the target has every CPU, which is when a sampler would be kept waiting.
        Threads.wakePromptly();
        cgroup.counters(); // Loads the classes, so that the opening reading is on time.
        Host.StealTime ticks = Host.StealTime.now();
        while (elapsed() < 0 && stop.getCount() > 0) {
            LockSupport.parkNanos(Math.min(-elapsed(), STOP_POLL_NANOS));
        }
        long cpuBefore = ownCpuNanos();
        List<Counters> marks = new ArrayList<>(List.of(cgroup.counters()));
        long late = windowNanos == Long.MAX_VALUE ? 0 : elapsed();
        long nextMark = Math.min(slices.endAt(0), windowNanos);
        long closedAt = -1;
        long samples = 0;
        Long peak = null;
        boolean stopping = false;
        while (!stopping) {
            stopping = stop.getCount() == 0;
            long rise = 0;
            long used = usage.nanos();
            for (int i = 0; i < throttledBefore.length; i++) {
                long total = throttled.get(i).nanos();
                rise = Math.max(rise, total - throttledBefore[i]);
                throttledBefore[i] = total;
            }
            long now = elapsed();
            detector.sample(now, used, rise);
            activity.sample(now, used, tick);
            if (closedAt < 0 && (now >= nextMark || stopping)) {
                marks.add(cgroup.counters());
                Long memory = cgroup.peakMemoryBytes();
                peak = peak == null || (memory != null && memory > peak) ? memory : peak;
                if (stopping || nextMark == windowNanos) {
                    closedAt = Math.min(now, windowNanos);
                    late = Math.max(late, now - closedAt);
                }
                nextMark = Math.min(slices.endAt(nextMark), windowNanos);
            }
            if (++samples % SAMPLES_PER_ADJUSTMENT == 0) {
                // Waking is expensive on some virtual machines; there it samples less often.
                long affordable = (long) ((ownCpuNanos() - cpuBefore) / CORE_SHARE / samples);
                step = Math.max(SAMPLE_NANOS, Math.min(SLOWEST_SAMPLE_NANOS, affordable));
            }
            LockSupport.parkNanos(closedAt < 0 && nextMark > now ? Math.min(step, nextMark - now) : step);
        }
        long samplerCpu = ownCpuNanos() - cpuBefore;
        Counters closing = marks.get(marks.size() - 1);
        Host.StealTime ticksAfter = Host.StealTime.now();
        return new ProbeReport(
                cgroup.limits(),
                closedAt,
                closing.since(marks.get(0)),
                cgroup.counters().since(closing).usageNanos(),
                IntStream.range(1, marks.size())
                        .mapToObj(i -> marks.get(i).since(marks.get(i - 1)))
                        .toList(),
                throttled.isEmpty() ? null : detector.freezes(),
                throttled.isEmpty() ? null : detector.fullFreezes(),
                activity.activity(tick),
                threadUse.join(),
                peak,
                ticksAfter == null ? null : ticksAfter.stolenShareSince(ticks),
                stolen.join(),
                samplerCpu,
                late,
                tickNanos);
    }

    static @Nullable Long tickNanos() {
        try {
            return Libc.tickNanos();
        } catch (LinkageError noNativeCalls) {
            return null;
        }
    }

    /** Scans as the window opens and closes, and between them now and then, for threads that end early. */
    private List<ProbeReport.ThreadUse> followThreads() {
        try {
            // Each watched thread takes a file descriptor, and the driver may share this process.
            long watched = Math.min(MAX_WATCHED_THREADS, Host.spareDescriptors() / 32);
            activity.watch(
                    new ThreadScanner(cgroup).scan().stream().limit(watched).toList());
            boolean stopped = stop.await(-elapsed(), TimeUnit.NANOSECONDS);
            ThreadScanner scanner = new ThreadScanner(cgroup);
            long pause = SCAN_NANOS;
            while (!stopped && elapsed() < windowNanos) {
                stopped = stop.await(Math.min(pause, windowNanos - elapsed()), TimeUnit.NANOSECONDS);
                long cpuBefore = ownCpuNanos();
                activity.watch(scanner.scan().stream().limit(watched).toList());
                // A target with very many threads is scanned less often, to keep this under 0.5% of a core.
                pause = Math.max(SCAN_NANOS, 200 * (ownCpuNanos() - cpuBefore));
            }
            return scanner.byName();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        }
    }

    private List<TimeSpan> followSteal() {
        StealRecorder steal = new StealRecorder(cgroup.limits().cpuset());
        try {
            boolean stopped = stop.await(-elapsed() - StealRecorder.SAMPLE_NANOS, TimeUnit.NANOSECONDS);
            long cpuBefore = ownCpuNanos();
            for (long samples = 1; !stopped; samples++) {
                String stat = requireNonNullElse(KernelFiles.text(Path.of("/proc"), "stat"), "");
                steal.sample(elapsed(), stat);
                // A machine with very many CPUs is read less often, to keep this under 1% of a core.
                long affordable = 100 * (ownCpuNanos() - cpuBefore) / (samples + SAMPLES_PER_ADJUSTMENT);
                stopped = stop.await(Math.max(StealRecorder.SAMPLE_NANOS, affordable), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return steal.pauses();
    }

    private long elapsed() {
        return System.nanoTime() - startNanos;
    }

    static long ownCpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
}

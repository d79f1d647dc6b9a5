package dev.throttlelab.agent.probe;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One cgroup in the {@link Sampler}, with the samples that the controller does not have yet. Any thread may report or
 * stop it; the rest runs on the sampling thread.
 */
final class SampledGroup {
    private static final int SAMPLES_PER_ADJUSTMENT = 50;

    /** A watch scans threads at most once in this many times what a scan takes. */
    private static final int SCAN_PAUSE_FACTOR = 1000;

    private final Sampler sampler;
    private final Cgroup cgroup;
    private final ProbeOrder order;
    private final ProbeReport.Source source;
    private final GroupCounters counters;
    private final @Nullable WindowRecorder window;
    private final @Nullable ThreadScanner threads;
    private final @Nullable ChildThrottling children;
    private final Queue<long[]> rows = new ConcurrentLinkedQueue<>();
    private volatile @Nullable String fault;
    private volatile boolean stopped;
    private long delivered;
    private long nextScanNanos = System.nanoTime();
    private long intervalNanos;
    private long taken;
    private long costedAt;
    private long samplerCpuNanos;
    private long samplerSamples;
    private long cpuNanos;

    SampledGroup(Sampler sampler, Cgroup cgroup, ProbeOrder order) throws IOException {
        this.sampler = sampler;
        this.cgroup = cgroup;
        this.order = order;
        CgroupLimits limits = cgroup.limits();
        counters = new GroupCounters(cgroup, limits);
        intervalNanos = order.interval().finestNanos();
        CpuSet cpus = limits.cpuset();
        source = new ProbeReport.Source(
                ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) - elapsed() / 1000,
                cpus == null ? Runtime.getRuntime().availableProcessors() : cpus.size(),
                System.getProperty("os.version"),
                tickNanos(),
                counters.isLimited());
        ProbeOrder.Window wanted = order.window();
        window = wanted == null ? null : new WindowRecorder(cgroup, order.startNanos(), wanted, sampler.scanning);
        threads = order.scans() ? new ThreadScanner(cgroup) : null;
        children = order.scans() ? new ChildThrottling(cgroup) : null;
    }

    SampledGroup start() {
        sampleAfter(-elapsed());
        return this;
    }

    /** Takes a last sample, and returns once it has. */
    void stop() {
        CompletableFuture.runAsync(() -> turn(true), sampler.sampling).join();
    }

    synchronized ProbeReport report(long from, boolean last) {
        if (last) {
            stop();
        }
        for (; delivered < from; delivered++) {
            rows.remove();
        }
        if (threads != null && (stopped || System.nanoTime() - nextScanNanos > 0)) {
            long before = Threads.cpuNanos();
            var unused = threads.scan();
            nextScanNanos = System.nanoTime() + SCAN_PAUSE_FACTOR * (Threads.cpuNanos() - before);
        }
        // The limits are read first, so that those of a group that has gone always come with a fault.
        CgroupLimits limits = cgroup.limits();
        String failure = Files.exists(cgroup.cpuFolder()) ? fault : "it is gone";
        WindowRecorder closed = last && failure == null ? window : null;
        return new ProbeReport(
                source,
                Samples.of(delivered, new ArrayList<>(rows)),
                limits,
                failure,
                closed != null ? closed.threads() : threads != null ? threads.byName() : List.of(),
                children == null ? List.of() : children.scan(),
                Threads.processCpu().toNanos(),
                closed == null ? null : closed.readings(cpuNanos));
    }

    private void sampleAfter(long nanos) {
        var unused = sampler.sampling.schedule(() -> turn(false), nanos, TimeUnit.NANOSECONDS);
    }

    private void turn(boolean last) {
        if (stopped) {
            return;
        }
        try {
            long pause = sample(last);
            if (!last) {
                sampleAfter(pause);
                return;
            }
        } catch (IOException | RuntimeException e) {
            fault = e.getMessage() == null ? e.toString() : e.getMessage();
        }
        close();
    }

    /** Returns the time until the next sample. */
    private long sample(boolean last) throws IOException {
        if (taken == 0 && window != null) {
            window.open();
        }
        long[] row = counters.read(order.startNanos());
        if (window == null && order.interval().finestNanos() < order.interval().coarsestNanos()) {
            rows.add(row);
            return sampler.watchPace.untilNext(order.interval());
        }
        long untilMark = window == null ? Long.MAX_VALUE : window.sample(elapsed(), row, last);
        rows.add(row);
        sampler.samples.incrementAndGet();
        if (taken++ % SAMPLES_PER_ADJUSTMENT == 0 || last) {
            adjustInterval();
        }
        return Math.min(intervalNanos, untilMark);
    }

    /** Waking is expensive on some virtual machines; there it samples less often. */
    private void adjustInterval() {
        long cpu = Threads.cpuNanos();
        long samples = sampler.samples.get();
        if (costedAt > 0) {
            long each = (cpu - samplerCpuNanos) / (samples - samplerSamples);
            cpuNanos += each * (taken - costedAt);
            ProbeOrder.Interval range = order.interval();
            long affordable = (3 * intervalNanos + (long) (each / range.coreShare())) / 4;
            intervalNanos = Math.max(range.finestNanos(), Math.min(range.coarsestNanos(), affordable));
        }
        costedAt = taken;
        samplerCpuNanos = cpu;
        samplerSamples = samples;
    }

    private void close() {
        if (window != null) {
            window.close();
        }
        counters.close();
        stopped = true;
    }

    private long elapsed() {
        return System.nanoTime() - order.startNanos();
    }

    static @Nullable Long tickNanos() {
        try {
            return Libc.tickNanos();
        } catch (LinkageError noNativeCalls) {
            return null;
        }
    }
}

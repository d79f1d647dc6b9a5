package dev.throttlelab.agent.probe;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.CounterReader;
import dev.throttlelab.api.protocol.WatchBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Samples a running cgroup until it is told to stop, and keeps the samples only until the controller has them. */
public final class Watcher {
    private static final long FINEST_STEP_NANOS = 2_000_000;
    private static final long COARSEST_STEP_NANOS = 20_000_000;
    private static final double CORE_SHARE = 0.008;
    private static final int SAMPLES_PER_ADJUSTMENT = 50;
    private static final long IDLE_SAMPLE_MICROS = 1_000_000;

    /** Threads are scanned at most once in this many times what a scan takes. */
    private static final int SCAN_PAUSE_FACTOR = 1000;

    private final Cgroup cgroup;
    private final CgroupLimits limits;
    private final ThreadScanner scanner;
    private final ChildThrottling children;
    private final @Nullable Long tickNanos = Probe.tickNanos();
    private final Queue<long[]> samples = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Boolean> sampling;
    private volatile boolean stopping;
    private long delivered;
    private long nextScanNanos = System.nanoTime();

    /** Starts sampling. */
    public Watcher(Cgroup cgroup) {
        this.cgroup = cgroup;
        this.limits = cgroup.limits();
        this.scanner = new ThreadScanner(cgroup);
        this.children = new ChildThrottling(cgroup);
        this.sampling = Threads.call("watch", this::sampleWhileThere);
    }

    public synchronized WatchBatch poll(WatchBatch.Request request) {
        CgroupLimits now = cgroup.limits();
        boolean changed = !Objects.equals(now.quotaMicros(), limits.quotaMicros())
                || !Objects.equals(now.periodMicros(), limits.periodMicros());
        boolean gone = !Files.exists(cgroup.cpuFolder());
        if (request.last() || changed || gone || sampling.isDone()) {
            stopping = true;
            gone |= !sampling.join();
        }
        if (stopping || System.nanoTime() - nextScanNanos > 0) {
            long before = Probe.ownCpuNanos();
            var unused = scanner.scan();
            nextScanNanos = System.nanoTime() + SCAN_PAUSE_FACTOR * (Probe.ownCpuNanos() - before);
        }
        for (; delivered < request.from(); delivered++) {
            samples.remove();
        }
        return new WatchBatch(
                samples.stream().flatMapToLong(Arrays::stream).toArray(),
                gone ? WatchBatch.Ending.CGROUP_GONE : changed ? WatchBatch.Ending.LIMIT_CHANGED : null,
                scanner.byName(),
                children.scan(),
                ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElse(Duration.ZERO)
                        .toNanos(),
                tickNanos);
    }

    /** Returns false if the group went away. */
    private boolean sampleWhileThere() throws IOException {
        List<CounterReader> readers = new ArrayList<>();
        try {
            // Without a quota there are no periods, and without the CPU controller not even their counters.
            for (Counter counter : limits.quotaMicros() == null
                    ? List.of(Counter.USAGE)
                    : List.of(Counter.USAGE, Counter.PERIODS, Counter.THROTTLED_PERIODS)) {
                readers.add(new CounterReader(cgroup.source(counter)));
            }
            int own = readers.size();
            for (CounterReader.Source source : cgroup.throttledTime()) {
                readers.add(new CounterReader(source));
            }
            sample(readers.subList(0, own), readers.subList(own, readers.size()));
            return true;
        } catch (IOException removed) {
            return false;
        } finally {
            for (CounterReader reader : readers) {
                reader.close();
            }
        }
    }

    /** Of samples between which nothing changed, only the first and the last are kept, and one each second. */
    private void sample(List<CounterReader> counters, List<CounterReader> throttled) throws IOException {
        Threads.wakePromptly();
        long originMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) - System.nanoTime() / 1000;
        long[] throttledBefore = new long[throttled.size()];
        long throttledNanos = 0;
        long[] kept = null;
        long[] previous = null;
        long step = 2 * FINEST_STEP_NANOS;
        long cpuBefore = Probe.ownCpuNanos();
        for (long count = 1; !stopping; count++) {
            long[] row = new long[WatchBatch.COLUMNS];
            for (int i = 0; i < counters.size(); i++) {
                row[1 + i] = counters.get(i).nanos();
            }
            long rise = 0;
            for (int i = 0; i < throttledBefore.length; i++) {
                long total = throttled.get(i).nanos();
                rise = Math.max(rise, total - throttledBefore[i]);
                throttledBefore[i] = total;
            }
            throttledNanos += rise;
            row[0] = originMicros + System.nanoTime() / 1000;
            row[1] /= 1000;
            row[WatchBatch.COLUMNS - 1] = throttledNanos / 1000;
            if (kept == null
                    || row[0] - kept[0] > IDLE_SAMPLE_MICROS
                    || !Arrays.equals(row, 1, row.length, kept, 1, row.length)) {
                Stream.ofNullable(previous).forEach(samples::add);
                samples.add(row);
                kept = row;
                previous = null;
            } else {
                previous = row;
            }
            if (count % SAMPLES_PER_ADJUSTMENT == 0) {
                long cpu = Probe.ownCpuNanos();
                long affordable = (long) ((cpu - cpuBefore) / CORE_SHARE / SAMPLES_PER_ADJUSTMENT);
                step = Math.max(FINEST_STEP_NANOS, Math.min(COARSEST_STEP_NANOS, (3 * step + affordable) / 4));
                cpuBefore = cpu;
            }
            LockSupport.parkNanos(step);
        }
        Stream.ofNullable(previous).forEach(samples::add);
    }
}

package dev.throttlelab.agent.profile;

import dev.throttlelab.agent.os.PerfEvent;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.PerfEventGroup;
import dev.throttlelab.api.protocol.StackSamples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The sampling of one cgroup, from its start until its samples are named. */
final class GroupSampler implements AutoCloseable {
    /**
     * In a virtual machine a sample costs the target tens of microseconds, and more in a JVM.
     * Neither interval divides a usual quota or period, so samples fall on ever different moments of a period.
     */
    private static final long INTERVAL_NANOS = 4_700_000;

    private static final long JVM_INTERVAL_NANOS = 8_900_000;

    private static final long DRAIN_MILLIS = 50;

    private final Cgroup cgroup;
    private final boolean ownTargets;
    private final List<PerfEvent> events = new ArrayList<>();
    private final List<PerfRecord> pending = new ArrayList<>();
    private final Processes processes = new Processes();
    private final Map<Integer, JvmProfiler> jvms = new HashMap<>();
    private final KeptSamples samples = new KeptSamples();
    private @Nullable Future<?> draining;
    private @Nullable RuntimeException fault;
    private long lost;

    GroupSampler(Cgroup cgroup, boolean ownTargets) {
        this.cgroup = cgroup;
        this.ownTargets = ownTargets;
    }

    synchronized void start(List<Integer> cpus, ScheduledExecutorService thread) {
        Path folder = PerfEventGroup.folderOf(cgroup);
        for (long pid : cgroup.processes()) {
            if (ownTargets && Region.of((int) pid).stream().anyMatch(Region::isJvm)) {
                try {
                    jvms.put((int) pid, new JvmProfiler((int) pid, JVM_INTERVAL_NANOS));
                } catch (IOException e) {
                    // The kernel samples it all the same, and the report says that it was not attached.
                    System.err.println("cannot load a profiler into the JVM " + pid + ": " + e.getMessage());
                }
            }
        }
        cpus.forEach(cpu -> events.add(PerfEvent.recording(folder, cpu, intervalNanos())));
        // After the records have begun, so that no mapping falls between the two.
        cgroup.processes().forEach(pid -> processes.program(pid.intValue()));
        jvms.values().forEach(JvmProfiler::takeAllThreads);
        draining = thread.scheduleWithFixedDelay(this::drain, DRAIN_MILLIS, DRAIN_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Holds no lock while it names, since the draining thread would wait for it and neglect the other groups. */
    StackSamples finish(long startNanos, long endNanos) {
        drain();
        stopEvents();
        if (fault != null) {
            throw fault;
        }
        if (ownTargets) {
            cgroup.processes().forEach(pid -> NodeFiles.unlink(pid.intValue()));
        }
        for (JvmProfiler jvm : jvms.values()) {
            lost += jvm.finish(startNanos, endNanos, samples::add);
        }
        return samples.between(startNanos, endNanos, intervalNanos(), lost);
    }

    /** One for the whole group, so that every sample weighs the same. */
    private long intervalNanos() {
        return jvms.isEmpty() ? INTERVAL_NANOS : JVM_INTERVAL_NANOS;
    }

    /** Each CPU has its own records. Those up to the moment before the first was read are complete, and can be put in order. */
    private synchronized void drain() {
        try {
            long complete = System.nanoTime();
            List<ByteBuffer> records = new ArrayList<>();
            events.forEach(event -> event.drainTo(records));
            records.forEach(bytes -> pending.add(new PerfRecord(bytes)));
            pending.sort(Comparator.comparingLong(PerfRecord::nanos));
            pending.stream().filter(record -> record.nanos() <= complete).forEach(this::take);
            pending.removeIf(record -> record.nanos() <= complete);
        } catch (RuntimeException e) {
            fault = e;
            stopEvents();
        }
    }

    private void take(PerfRecord record) {
        if (record.type() == PerfRecord.LOST) {
            lost += record.lost();
        } else if (record.type() != PerfRecord.SAMPLE) {
            processes.follow(record);
        } else {
            JvmProfiler jvm = jvms.get(record.pid());
            if (jvm == null || !jvm.covers(record.tid(), record.nanos())) {
                samples.add(new KernelSample(record, processes));
            }
        }
    }

    private synchronized void stopEvents() {
        if (draining != null) {
            draining.cancel(false);
        }
        events.forEach(PerfEvent::close);
        pending.clear();
    }

    @Override
    public synchronized void close() {
        stopEvents();
        jvms.values().forEach(JvmProfiler::close);
        processes.close();
    }
}

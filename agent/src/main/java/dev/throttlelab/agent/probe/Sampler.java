package dev.throttlelab.agent.probe;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Samples any number of cgroups, each at its own interval. Groups come and go while it runs. One thread takes every
 * sample and does nothing slow; a few more scan {@code /proc} for trials.
 */
public final class Sampler {
    private static final int SCANNING_THREADS = 3;

    final ScheduledExecutorService sampling = Executors.newSingleThreadScheduledExecutor(
            task -> Threads.daemons("sampler").newThread(() -> {
                // A freeze begins while the target has every CPU, which is when a sampler would be kept waiting.
                Threads.wakePromptly();
                // Its first call loads many classes, which would leave a gap after the first sample.
                var unused = Threads.cpuNanos();
                task.run();
            }));
    final ScheduledExecutorService scanning =
            Executors.newScheduledThreadPool(SCANNING_THREADS, Threads.daemons("scanner"));

    /** Of all groups together, which share the sampling thread's CPU time. */
    final AtomicLong samples = new AtomicLong();

    final WatchPace watchPace = new WatchPace();

    private final Map<CgroupLocator, SampledGroup> groups = new ConcurrentHashMap<>();

    public void add(Cgroup cgroup, ProbeOrder order) throws IOException {
        SampledGroup previous = groups.put(order.cgroup(), new SampledGroup(this, cgroup, order).start());
        if (previous != null) {
            previous.stop();
        }
    }

    /** A group that has stopped still answers, until it is removed. */
    public ProbeReport report(ProbeReport.Request request) {
        SampledGroup group = groups.get(request.cgroup());
        if (group == null) {
            throw new IllegalStateException("that cgroup is not being sampled");
        }
        return group.report(request.from(), request.last());
    }

    public void remove(CgroupLocator cgroup) {
        SampledGroup group = groups.remove(cgroup);
        if (group != null) {
            group.stop();
        }
    }

    public void removeAll() {
        groups.keySet().forEach(this::remove);
    }
}

package dev.throttlelab.agent.probe;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.protocol.TimeSpan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds when a hypervisor kept one of a target's CPUs, from samples of {@code /proc/stat}. */
final class StealRecorder {
    static final long SAMPLE_NANOS = 25_000_000;

    /** The file's unit. A rise of one may be the sum of many brief waits, so a pause takes at least two. */
    private static final long UNIT_NANOS = 10_000_000;

    private static final int STEAL_COLUMN = 8;
    private static final int MAX_KEPT = 20_000;

    private final @Nullable CpuSet cpus;
    private final Map<Integer, Long> totals = new HashMap<>();
    private final List<TimeSpan> pauses = new ArrayList<>();
    private long sampledAt;

    /** Takes the target's CPUs; null for all. */
    StealRecorder(@Nullable CpuSet cpus) {
        this.cpus = cpus;
    }

    synchronized void sample(long now, String stat) {
        long rise = 0;
        for (Map.Entry<Integer, Long> steal :
                Host.ticksByCpu(stat, STEAL_COLUMN).entrySet()) {
            Long before = totals.put(steal.getKey(), steal.getValue());
            if (before != null && (cpus == null || cpus.cpus().contains(steal.getKey()))) {
                rise = Math.max(rise, steal.getValue() - before);
            }
        }
        if (rise >= 2 && pauses.size() < MAX_KEPT) {
            // A pause is booked whole when its CPU runs again, which was at some time since the last sample.
            long end = now - Math.max(0, now - sampledAt - rise * UNIT_NANOS) / 2;
            pauses.add(new TimeSpan(end - rise * UNIT_NANOS, end));
        }
        sampledAt = now;
    }

    synchronized List<TimeSpan> pauses() {
        return List.copyOf(pauses);
    }
}

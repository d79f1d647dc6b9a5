package dev.throttlelab.model;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.ProbeResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stands in for a probe: takes a simulated replica's totals at the end of each second of the window. */
public final class SimulatedProbe {
    private final List<ProbeResult.Second> seconds = new ArrayList<>();
    private Counters counters = new Counters(
            Map.of(Counter.USAGE, 0L, Counter.PERIODS, 0L, Counter.THROTTLED_PERIODS, 0L, Counter.THROTTLED, 0L));
    private ProbeResult.Frozen frozen = new ProbeResult.Frozen(0, 0, 0);

    public void add(Counters countersNow, ProbeResult.Frozen frozenNow) {
        seconds.add(new ProbeResult.Second(
                countersNow.usageNanos() - counters.usageNanos(),
                minus(countersNow.get(Counter.PERIODS), counters.get(Counter.PERIODS)),
                minus(countersNow.get(Counter.THROTTLED_PERIODS), counters.get(Counter.THROTTLED_PERIODS)),
                countersNow.get(Counter.PERIODS) == null ? null : frozenNow.totalNanos() - frozen.totalNanos()));
        counters = countersNow;
        frozen = frozenNow;
    }

    /** Takes the totals at the moment when the last request ended. */
    public ProbeResult result(Scenario scenario, Counters drained) {
        Limits limits = scenario.limits();
        Duration burst = limits.burst();
        CpuSet cpuset = limits.cpuset();
        ProbeResult.AppliedLimits applied = new ProbeResult.AppliedLimits(
                2,
                limits.quotaMicros(),
                limits.periodMicros(),
                burst == null ? null : burst.toNanos() / 1000,
                cpuset == null ? null : cpuset.toString(),
                limits.memoryBytes(),
                null);
        return new ProbeResult(
                new ClockSync(0, 0),
                applied,
                null,
                counters,
                drained.usageNanos() - counters.usageNanos(),
                seconds,
                limits.cpus() == null ? null : frozen,
                null,
                null,
                List.of(),
                null,
                null,
                0,
                scenario.tickNanos());
    }

    private static @Nullable Long minus(@Nullable Long now, @Nullable Long before) {
        return now == null || before == null ? null : now - before;
    }
}

package dev.throttlelab.model;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.store.SlicedSeconds;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.ProbeResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns a simulated replica's totals at the end of each slice into a result like a probe's. */
public final class SimulatedProbe {
    private final List<ProbeResult.Second> seconds = new ArrayList<>();
    private Counters counters =
            new Counters(Map.of(Counter.USAGE, 0L, Counter.PERIODS, 0L, Counter.THROTTLED_PERIODS, 0L));
    private ProbeResult.Frozen frozen = new ProbeResult.Frozen(0, 0, 0);

    public void add(Counters countersNow, ProbeResult.Frozen frozenNow) {
        Counters second = countersNow.since(counters);
        Long periods = second.get(Counter.PERIODS);
        seconds.add(new ProbeResult.Second(
                second.usageNanos(),
                periods,
                second.get(Counter.THROTTLED_PERIODS),
                periods == null ? null : frozenNow.totalNanos() - frozen.totalNanos()));
        counters = countersNow;
        frozen = frozenNow;
    }

    /** Takes the totals at the moment when the last request ended. */
    public ProbeResult result(Scenario scenario, Counters drained) {
        Limits limits = scenario.limits();
        Duration burst = limits.burst();

        CgroupLimits applied = new CgroupLimits(
                2,
                limits.quotaMicros(),
                limits.periodMicros(),
                burst == null ? null : burst.toNanos() / 1000,
                limits.cpuset(),
                limits.memoryBytes(),
                null,
                null);
        return new ProbeResult(
                new ClockSync(0, 0),
                applied,
                null,
                counters,
                drained.usageNanos() - counters.usageNanos(),
                SlicedSeconds.ofProbe(scenario.schedule().profile().slices(), seconds),
                limits.cpus() == null ? null : frozen,
                null,
                null,
                List.of(),
                null,
                null,
                0,
                scenario.tickNanos());
    }
}

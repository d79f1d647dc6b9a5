package dev.throttlelab.run.trial;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.ContextSwitches;
import dev.throttlelab.api.protocol.LabOutcome;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.run.tail.FrozenTime;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns agents' reports into their stored form. */
final class ResultConverter {
    private static final long SECOND = 1_000_000_000;

    /** Threads that came and went between scans took their switches with them; their CPU time shows how many did. */
    private static final double UNSEEN_SHARE = 0.1;

    private static final long UNSEEN_NANOS = 20_000_000;

    private ResultConverter() {}

    static DriverResult driver(LoadReport report, @Nullable String node, ClockSync clock) {
        return new DriverResult(
                node,
                clock,
                report.requests().stream().map(ResultConverter::request).toList(),
                report.seconds().stream()
                        .map(second -> new DriverResult.Second(second.scheduled(), second.ok(), second.okLatency()))
                        .toList(),
                report.lag(),
                report.okInWindow(),
                report.resent(),
                report.connectionsOpened(),
                report.cpuNanos(),
                report.exhausted().stream().sorted().toList(),
                report.eventLoops(),
                report.transport());
    }

    static ProbeResult probe(
            ProbeReport report, ClockSync clock, @Nullable Counters startup, @Nullable ContextSwitches ownSwitches) {
        FrozenTime frozen = new FrozenTime(report.fullFreezes());
        List<ProbeResult.Second> seconds = new ArrayList<>();
        for (Counters second : report.seconds()) {
            long from = seconds.size() * SECOND;
            seconds.add(new ProbeResult.Second(
                    second.usageNanos(),
                    second.get(Counter.PERIODS),
                    second.get(Counter.THROTTLED_PERIODS),
                    frozen.nanosBetween(from, Math.min(from + SECOND, report.windowNanos()))));
        }
        ContextSwitches switches = ownSwitches != null ? ownSwitches : scannedSwitches(report);
        return new ProbeResult(
                clock,
                limits(report.limits()),
                startup,
                report.window(),
                report.drainUsageNanos(),
                seconds,
                frozen.inWindow(report.windowNanos()),
                switches == null ? null : switches.voluntary(),
                switches == null ? null : switches.involuntary(),
                report.threads().stream()
                        .map(use ->
                                new ProbeResult.ThreadCpu(use.name(), use.threads(), use.cpuNanos(), use.waitNanos()))
                        .toList(),
                report.peakMemoryBytes(),
                report.stealShare(),
                report.samplerCpuNanos(),
                report.tickNanos());
    }

    static LabResult lab(String kind, LabOutcome outcome) {
        return new LabResult(
                kind,
                outcome.figures(),
                outcome.facts(),
                outcome.expected(),
                outcome.series().stream()
                        .map(series ->
                                new LabResult.Series(series.name(), series.unit(), series.labels(), series.values()))
                        .toList(),
                outcome.headline(),
                outcome.higherIsBetter(),
                outcome.finding());
    }

    private static DriverResult.Request request(LoadReport.Request request) {
        long failed =
                request.failures().values().stream().mapToLong(Long::longValue).sum();
        long scheduled = request.ok() + failed + request.timedOut() + request.dropped();
        return new DriverResult.Request(
                request.name(),
                new RequestCounts(scheduled, request.ok(), failed, request.timedOut(), request.dropped()),
                request.okLatency(),
                request.failures());
    }

    private static @Nullable ContextSwitches scannedSwitches(ProbeReport report) {
        long used = report.window().usageNanos();
        long unseen = used
                - report.threads().stream()
                        .mapToLong(ProbeReport.ThreadUse::cpuNanos)
                        .sum();
        if (report.threads().isEmpty() || unseen > Math.max(UNSEEN_NANOS, UNSEEN_SHARE * used)) {
            return null;
        }
        return new ContextSwitches(
                report.threads().stream()
                        .mapToLong(ProbeReport.ThreadUse::voluntary)
                        .sum(),
                report.threads().stream()
                        .mapToLong(ProbeReport.ThreadUse::involuntary)
                        .sum());
    }

    private static ProbeResult.AppliedLimits limits(CgroupLimits limits) {
        CpuSet cpuset = limits.cpuset();
        return new ProbeResult.AppliedLimits(
                limits.version(),
                limits.quotaMicros(),
                limits.periodMicros(),
                limits.burstMicros(),
                cpuset == null ? null : cpuset.toString(),
                limits.memoryBytes(),
                limits.parentCpus());
    }
}

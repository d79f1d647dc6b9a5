package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.ContextSwitches;
import dev.throttlelab.api.protocol.LabOutcome;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.evidence.ReplicaSamples;
import dev.throttlelab.store.SlicedSeconds;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns agents' reports into their stored form. */
final class ResultConverter {
    /** Threads that live between two scans go uncounted. Above this much unattributed CPU time, switches are unknown. */
    private static final double MAX_UNATTRIBUTED_SHARE = 0.1;

    private static final long MAX_UNATTRIBUTED_NANOS = 20_000_000;

    private ResultConverter() {}

    static DriverResult driver(LoadReport report, Slices slices, @Nullable String node, ClockSync clock) {
        return new DriverResult(
                node,
                clock,
                report.requests().stream().map(ResultConverter::request).toList(),
                SlicedSeconds.ofDriver(
                        slices,
                        report.seconds().stream()
                                .map(slice -> new DriverResult.Second(slice.scheduled(), slice.ok(), slice.okLatency()))
                                .toList()),
                report.lag(),
                report.okInWindow(),
                report.resent(),
                report.connectionsOpened(),
                report.cpuNanos(),
                report.exhausted().stream().sorted().toList(),
                report.eventLoops(),
                report.transport(),
                report.precise(),
                Stream.ofNullable(report.journeys())
                        .flatMap(journeys -> journeys.whole().stream())
                        .map(ResultConverter::request)
                        .toList());
    }

    static ProbeResult probe(
            ReplicaSamples samples,
            ClockSync clock,
            @Nullable Counters startup,
            @Nullable ContextSwitches ownSwitches) {
        ProbeReport report = samples.last();
        ContextSwitches switches = ownSwitches != null
                ? ownSwitches
                : scannedSwitches(report, samples.counters().usageNanos());
        return new ProbeResult(
                clock,
                report.limits(),
                startup,
                samples.counters(),
                samples.drainUsageNanos(),
                samples.seconds(),
                samples.frozen(),
                switches == null ? null : switches.voluntary(),
                switches == null ? null : switches.involuntary(),
                report.threads().stream()
                        .map(use ->
                                new ProbeResult.ThreadCpu(use.name(), use.threads(), use.cpuNanos(), use.waitNanos()))
                        .toList(),
                samples.window().peakMemoryBytes(),
                samples.window().stealShare(),
                samples.window().samplerCpuNanos(),
                report.source().tickNanos());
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
        long failed = sumOf(request.failures().values(), Long::longValue);
        long scheduled = request.ok() + failed + request.timedOut() + request.dropped() + request.notSent();
        return new DriverResult.Request(
                request.name(),
                new RequestCounts(
                        scheduled, request.ok(), failed, request.timedOut(), request.dropped(), request.notSent()),
                request.okLatency(),
                request.failures());
    }

    private static @Nullable ContextSwitches scannedSwitches(ProbeReport report, long used) {
        long unattributed = used - sumOf(report.threads(), ProbeReport.ThreadUse::cpuNanos);
        if (report.threads().isEmpty()
                || unattributed > Math.max(MAX_UNATTRIBUTED_NANOS, MAX_UNATTRIBUTED_SHARE * used)) {
            return null;
        }
        return new ContextSwitches(
                sumOf(report.threads(), ProbeReport.ThreadUse::voluntary),
                sumOf(report.threads(), ProbeReport.ThreadUse::involuntary));
    }
}

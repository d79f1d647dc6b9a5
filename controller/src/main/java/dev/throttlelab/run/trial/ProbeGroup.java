package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.maxOf;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.ContextSwitches;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TargetTimeline;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The probes of one trial, one for each replica whose counters can be read. */
final class ProbeGroup {
    /** If a reading is later than both of these, the counters do not cover the load's window. */
    private static final long TOLERATED_LATE_NANOS = 100_000_000;

    private static final double TOLERATED_LATE_SHARE = 0.02;

    private final List<ReadyTargets.Ready> watched;
    private final ClockSynchronizer clocks;
    private final Slices slices;

    ProbeGroup(ReadyTargets targets, ClockSynchronizer clocks, Slices slices) {
        this.watched = targets.members().stream()
                .filter(member -> member.replica().probe() != null)
                .toList();
        this.clocks = clocks;
        this.slices = slices;
    }

    /** What the probes measured, by replica. */
    record Results(
            List<ProbeResult> results, List<TargetTimeline> timelines, long windowNanos, List<Diagnostic> errors) {}

    List<AgentClient> agents() {
        return watched.stream().map(member -> probeOf(member).agent()).toList();
    }

    /** Opens the window at a time on the first driver's clock. Without a length it lasts until {@link #finish}. */
    void start(long atNanos, @Nullable Long windowNanos) {
        for (ReadyTargets.Ready member : watched) {
            Replica.ProbeHandle probe = probeOf(member);
            probe.agent()
                    .call(
                            Route.PROBE_START,
                            new ProbeOrder(
                                    probe.cgroup(), clocks.toAgentTime(probe.agent(), atNanos), windowNanos, slices),
                            AgentClient.QUICK_CALL_TIMEOUT);
        }
    }

    /** Takes the context switches that replicas counted for themselves, if they did. */
    Results finish(Supplier<List<ContextSwitches>> ownSwitches) {
        List<ProbeReport> reports = watched.stream()
                .map(ProbeGroup::probeOf)
                .map(probe -> probe.agent().call(Route.PROBE_REPORT, probe.cgroup(), AgentClient.QUICK_CALL_TIMEOUT))
                .toList();
        List<ContextSwitches> switches = ownSwitches.get();

        List<ProbeResult> results = IntStream.range(0, reports.size())
                .mapToObj(i -> ResultConverter.probe(
                        reports.get(i),
                        slices,
                        clocks.of(probeOf(watched.get(i)).agent()),
                        watched.get(i).startup(),
                        switches.isEmpty() ? null : switches.get(i)))
                .toList();
        List<Diagnostic> errors = reports.stream()
                .filter(report -> report.lateNanos()
                        > Math.max(TOLERATED_LATE_NANOS, TOLERATED_LATE_SHARE * report.windowNanos()))
                .map(report -> TrialCode.PROBE_LATE.with(report.lateNanos() / 1e6))
                .limit(1)
                .toList();
        return new Results(
                results,
                reports.stream()
                        .map(report -> new TargetTimeline(
                                new FrozenTime(report.freezes()), report.activity(), report.stolen()))
                        .toList(),
                maxOf(reports, ProbeReport::windowNanos),
                errors);
    }

    private static Replica.ProbeHandle probeOf(ReadyTargets.Ready member) {
        return requireNonNull(member.replica().probe());
    }
}

package dev.throttlelab.trial;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.agent.wire.ProbeOrder;
import dev.throttlelab.agent.wire.ProbeReport;
import dev.throttlelab.agent.wire.Route;
import dev.throttlelab.agent.wire.Switches;
import dev.throttlelab.result.ProbeResult;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Replica;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The probes of one trial, one for each replica whose counters can be read. */
final class Probes {
    /** A reading that misses its time by more than both of these puts the counters over another window than the load. */
    private static final long TOLERATED_LATE_NANOS = 100_000_000;

    private static final double TOLERATED_LATE_SHARE = 0.02;

    private final List<Targets.Ready> watched;
    private final Clocks clocks;

    Probes(Targets targets, Clocks clocks) {
        this.watched = targets.members().stream()
                .filter(member -> member.replica().probe() != null)
                .toList();
        this.clocks = clocks;
    }

    /** What the probes saw, by replica. */
    record Seen(List<ProbeResult> results, List<FrozenTime> frozen, long windowNanos, List<String> flaws) {}

    List<AgentClient> agents() {
        return watched.stream().map(member -> probeOf(member).agent()).toList();
    }

    /** Opens the window at a time of the first driver's. Without a length it lasts until {@link #finish}. */
    void start(long atNanos, @Nullable Long windowNanos) {
        for (Targets.Ready member : watched) {
            Replica.Probing probe = probeOf(member);
            probe.agent()
                    .call(
                            Route.PROBE_START,
                            new ProbeOrder(probe.watch(), clocks.on(probe.agent(), atNanos), windowNanos),
                            AgentClient.PROMPT);
        }
    }

    /** Takes the context switches that replicas counted for themselves, if they did. */
    Seen finish(Supplier<List<Switches>> ownSwitches) {
        List<ProbeReport> reports = watched.stream()
                .map(Probes::probeOf)
                .map(probe -> probe.agent().call(Route.PROBE_REPORT, probe.watch(), AgentClient.PROMPT))
                .toList();
        List<Switches> switches = ownSwitches.get();
        List<FrozenTime> frozen =
                reports.stream().map(report -> new FrozenTime(report.freezes())).toList();
        List<ProbeResult> results = IntStream.range(0, reports.size())
                .mapToObj(i -> Readings.probe(
                        reports.get(i),
                        clocks.of(probeOf(watched.get(i)).agent()),
                        watched.get(i).startup(),
                        frozen.get(i),
                        switches.isEmpty() ? null : switches.get(i)))
                .toList();
        List<String> flaws = reports.stream()
                .filter(report -> report.lateNanos()
                        > Math.max(TOLERATED_LATE_NANOS, TOLERATED_LATE_SHARE * report.windowNanos()))
                .map(report -> "the probe read the counters " + report.lateNanos() / 1_000_000 + " ms late")
                .limit(1)
                .toList();
        return new Seen(
                results,
                frozen,
                reports.stream().mapToLong(ProbeReport::windowNanos).max().orElse(0),
                flaws);
    }

    private static Replica.Probing probeOf(Targets.Ready member) {
        return requireNonNull(member.replica().probe());
    }
}

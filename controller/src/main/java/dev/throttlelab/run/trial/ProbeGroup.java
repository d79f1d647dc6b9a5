package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.maxOf;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.ContextSwitches;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.evidence.ReplicaSamples;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.result.ProbeResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The probes of one trial, one for each replica whose counters can be read. */
final class ProbeGroup {
    /** If a reading is later than both of these, the counters do not cover the load's window. */
    private static final long TOLERATED_LATE_NANOS = 100_000_000;

    private static final double TOLERATED_LATE_SHARE = 0.02;

    private static final Duration COLLECT_INTERVAL = Duration.ofSeconds(5);

    private record Watched(
            ReadyTargets.Ready member, AgentClient agent, CgroupLocator cgroup, ReplicaSamples samples) {}

    private final List<Watched> watched = new ArrayList<>();
    private final ClockSynchronizer clocks;
    private final Slices slices;
    private final StackSampling stacks;
    private long openingNanos;
    private long collectedAt = System.nanoTime();

    ProbeGroup(ReadyTargets targets, ClockSynchronizer clocks, Slices slices) {
        this(targets, clocks, slices, StackSampling.none());
    }

    /** The {@code stacks} have begun, and {@link #finish} ends them. */
    ProbeGroup(ReadyTargets targets, ClockSynchronizer clocks, Slices slices, StackSampling stacks) {
        this.stacks = stacks;
        for (ReadyTargets.Ready member : targets.members()) {
            Replica.ProbeHandle probe = member.replica().probe();
            if (probe != null) {
                watched.add(new Watched(member, probe.agent(), probe.cgroup(), new ReplicaSamples()));
            }
        }
        this.clocks = clocks;
        this.slices = slices;
    }

    /** What the probes measured, by replica, and the samples behind it by service. */
    record Results(
            List<ProbeResult> results,
            Map<String, List<ReplicaSamples>> samples,
            long windowNanos,
            List<Diagnostic> errors) {}

    List<AgentClient> agents() {
        return watched.stream().map(Watched::agent).toList();
    }

    /** Opens the window at a time on the first driver's clock. Without a length it lasts until {@link #finish}. */
    void start(long atNanos, @Nullable Long windowNanos) {
        openingNanos = atNanos;
        for (Watched each : watched) {
            long at = clocks.toAgentTime(each.agent, atNanos);
            each.agent.call(Route.PROBE_START, ProbeOrder.trial(each.cgroup, at, windowNanos, slices));
        }
    }

    /** Fetches the samples every few seconds, so that they neither pile up in the probe nor are sent in one burst. */
    void collect() {
        if (System.nanoTime() - collectedAt > COLLECT_INTERVAL.toNanos()) {
            fetch(false);
            collectedAt = System.nanoTime();
        }
    }

    /** Takes the context switches that replicas counted for themselves, if they did. */
    Results finish(Supplier<List<ContextSwitches>> ownSwitches) {
        fetch(true);
        List<ReplicaSamples> samples = watched.stream().map(Watched::samples).toList();
        for (Watched each : watched) {
            String fault = each.samples.last().fault();
            if (fault != null) {
                String name =
                        each.member.endpoint() == null ? each.member.replica().service() : "the target";
                throw new RuntimeFault(name + "'s cgroup can no longer be read: " + fault);
            }
        }
        List<ContextSwitches> switches = ownSwitches.get();
        List<ProbeResult> results = new ArrayList<>();
        Map<String, List<ReplicaSamples>> byService = new LinkedHashMap<>();
        for (int i = 0; i < watched.size(); i++) {
            Watched each = watched.get(i);
            ContextSwitches own = i < switches.size() ? switches.get(i) : null;
            results.add(ResultConverter.probe(each.samples, clocks.of(each.agent), each.member.startup(), own));
            byService
                    .computeIfAbsent(each.member.replica().service(), name -> new ArrayList<>())
                    .add(each.samples);
        }
        List<Diagnostic> errors = samples.stream()
                .map(ReplicaSamples::window)
                .filter(window ->
                        window.lateNanos() > Math.max(TOLERATED_LATE_NANOS, TOLERATED_LATE_SHARE * window.nanos()))
                .map(window -> TrialCode.PROBE_LATE.with(window.lateNanos() / 1e6))
                .limit(1)
                .toList();
        return new Results(
                results,
                byService,
                maxOf(samples, each -> each.window().nanos()),
                Stream.concat(errors.stream(), addStacks().stream()).toList());
    }

    /** Returns the warnings about those that are missing. */
    private List<Diagnostic> addStacks() {
        for (Watched each : watched) {
            long from = clocks.toAgentTime(each.agent, openingNanos);
            stacks.take(
                            each.member.replica(),
                            from,
                            from + each.samples.window().nanos())
                    .ifPresent(each.samples::setStacks);
        }
        return stacks.end();
    }

    /** The results without the CPU time used after {@code lastEndNanos}, for a load that went on beyond its window. */
    Results drainedUntil(Results whole, long lastEndNanos) {
        List<ProbeResult> results = new ArrayList<>();
        for (int i = 0; i < watched.size(); i++) {
            ReplicaSamples samples = watched.get(i).samples;
            long closing = samples.window().nanos();
            long drain = samples.timeline().usageNanos(closing, Math.max(closing, lastEndNanos));
            results.add(whole.results.get(i).withDrainUsage(Math.min(drain, samples.drainUsageNanos())));
        }
        return new Results(results, whole.samples, whole.windowNanos, whole.errors);
    }

    /** Every probe is asked before any reply is worked through, so that they all stop at nearly the same time. */
    private void fetch(boolean last) {
        List<ProbeReport> reports = watched.stream()
                .map(each -> each.agent.call(
                        Route.PROBE_REPORT, new ProbeReport.Request(each.cgroup, each.samples.received(), last)))
                .toList();
        IntStream.range(0, reports.size()).forEach(i -> watched.get(i).samples.add(reports.get(i)));
    }
}

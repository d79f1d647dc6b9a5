package dev.throttlelab.run.trial;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.SamplingCode;
import dev.throttlelab.evidence.StackGaps;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Samples the stacks of one start's replicas, a window at a time. A failure costs that window its stacks, and nothing else. */
final class StackSampling {
    /** A JVM loads its profiler under its quota, and naming a large program's code takes seconds. */
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final List<Replica> replicas;
    private final Function<Replica, Replica.ProbeHandle> profilers;
    private final boolean ownTargets;
    private final Map<Replica, Replica.ProbeHandle> sampled = new HashMap<>();
    private final List<Diagnostic> warnings = new ArrayList<>();
    private boolean begun;

    StackSampling(List<Replica> replicas, Function<Replica, Replica.ProbeHandle> profilers, boolean ownTargets) {
        this.replicas = replicas;
        this.profilers = profilers;
        this.ownTargets = ownTargets;
    }

    static StackSampling none() {
        return new StackSampling(List.of(), replica -> requireNonNull(replica.probe()), false);
    }

    /**
     * Samples each replica of a profiled cell for a moment, so that what cannot work fails before any load, and no window
     * pays for loading a profiler. Throws {@link RuntimeFault}.
     */
    static StackSampling tried(Deployment deployment, Cell cell, Slot slot, List<Replica> replicas) {
        if (!cell.isProfiled()) {
            return none();
        }
        StackSampling sampling = new StackSampling(
                replicas,
                replica -> {
                    Replica.ProbeHandle profiler = deployment.profiler(replica);
                    profiler.agent().pin(slot.driverCpus(), false);
                    return profiler;
                },
                !(cell.target() instanceof Target.Url));
        for (Replica replica : replicas) {
            try {
                Replica.ProbeHandle profiler = sampling.profilers.apply(replica);
                // An earlier trial that failed may have left it sampling.
                profiler.agent().reset();
                sampling.start(profiler);
                var unused = fetch(profiler, 0, 0);
            } catch (RuntimeFault e) {
                throw new RuntimeFault("cannot profile " + replica.service() + ": " + e.reason(), e);
            }
        }
        return sampling;
    }

    /** Begins unless it has begun. That can take seconds, so it comes before a window's opening is chosen. */
    void begin() {
        if (begun) {
            return;
        }
        begun = true;
        for (Replica replica : replicas) {
            try {
                Replica.ProbeHandle profiler = profilers.apply(replica);
                start(profiler);
                sampled.put(replica, profiler);
            } catch (RuntimeFault e) {
                fail(replica, e.reason());
            }
        }
    }

    /** Ends a replica's sampling, and gives its samples between two times on its probe's clock, which its profiler shares. */
    Optional<StackSamples> take(Replica replica, long startNanos, long endNanos) {
        Replica.ProbeHandle profiler = sampled.remove(replica);
        try {
            Optional<StackSamples> stacks = Optional.ofNullable(profiler).map(own -> fetch(own, startNanos, endNanos));
            stacks.ifPresent(taken -> warnings.addAll(StackGaps.warnings(replica.service(), List.of(taken))));
            return stacks;
        } catch (RuntimeFault e) {
            fail(replica, e.reason());
            return Optional.empty();
        }
    }

    /** Closes the window, and returns the warnings about stacks and names that are missing. */
    List<Diagnostic> end() {
        List<Diagnostic> merged = Diagnostic.merge(warnings);
        warnings.clear();
        begun = false;
        return merged;
    }

    private void start(Replica.ProbeHandle profiler) {
        profiler.agent().call(Route.PROFILE_START, new ProfileOrder(List.of(profiler.cgroup()), ownTargets), TIMEOUT);
    }

    private static StackSamples fetch(Replica.ProbeHandle profiler, long startNanos, long endNanos) {
        AgentClient agent = profiler.agent();
        if (agent.isLost()) {
            throw new RuntimeFault("the profiler was lost");
        }
        return agent.call(
                Route.PROFILE_REPORT, new ProfileOrder.Request(profiler.cgroup(), startNanos, endNanos), TIMEOUT);
    }

    private void fail(Replica replica, String reason) {
        warnings.add(SamplingCode.PROFILE_FAILED.with(replica.service(), reason));
    }
}

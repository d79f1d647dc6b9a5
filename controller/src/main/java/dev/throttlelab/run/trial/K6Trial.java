package dev.throttlelab.run.trial;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.K6Code;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.K6Script;
import dev.throttlelab.plan.Load;
import dev.throttlelab.run.k6.K6Run;
import dev.throttlelab.run.k6.K6Window;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.RuntimeFault;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The warm-up and the measured window of a trial whose load is a k6 script. Our driver only lends its clock. */
final class K6Trial {
    private final Deployment deployment;
    private final Load load;
    private final K6Script script;
    private final ReadyTargets targets;
    private final @Nullable Tenants tenants;
    private final TrialListener listener;
    private @Nullable WindowProbes sampling;

    K6Trial(
            Deployment deployment,
            Cell cell,
            K6Script script,
            ReadyTargets targets,
            @Nullable Tenants tenants,
            TrialListener listener) {
        this.deployment = deployment;
        this.load = cell.load();
        this.script = script;
        this.targets = targets;
        this.tenants = tenants;
        this.listener = listener;
    }

    TrialOutcome run(int repetition, @Nullable CpuSet cpus) {
        AgentClient driver = deployment.drivers().get(0);
        requireOwnClock(driver);
        Endpoint target = targets.endpoints().get(0);
        Slices slices = load.profile().slices();
        listener.onProgress(TrialPhase.WARMING_UP, null);
        // k6 gives too little notice of its window for this.
        targets.stacks().begin();
        try (K6Run k6 = new K6Run(script, load, target, deployment, cpus, this::keepWatch)) {
            long opening = k6.awaitNotice();
            WindowProbes probes = new WindowProbes(deployment, targets, tenants, new ClockSynchronizer(driver), slices);
            probes.start(opening, script.isTimed() ? load.duration().toNanos() : null);
            sampling = probes;
            listener.onProgress(TrialPhase.MEASURING, null);
            k6.awaitClosing();
            long length = script.isTimed() ? load.duration().toNanos() : System.nanoTime() - opening;
            if (script.isTimed()) {
                // Requests that are still open need samples too.
                k6.awaitEnd();
                probes.rest();
            }
            ProbeGroup.Results whole = probes.ofServices.finish(List::of);
            probes.finishTenants();
            sampling = null;
            k6.awaitEnd();
            probes.requireAllAlive();

            K6Window window = k6.window(length);
            ProbeGroup.Results probed = probes.ofServices.drainedUntil(whole, window.lastEndNanos());
            List<Diagnostic> diagnostics = new ArrayList<>();
            if (!script.closedLoops().isEmpty()) {
                diagnostics.add(K6Code.K6_CLOSED_LOOP.with("scenario " + String.join(", ", script.closedLoops())));
            }
            diagnostics.addAll(window.warnings());
            var sent = new WindowProbes.Sent(
                    load.seedOf(repetition),
                    length,
                    load.timeout().toNanos(),
                    List.of(window.result(slices)),
                    window.requests(),
                    diagnostics);
            return probes.outcome(probed, sent, null);
        }
    }

    private void keepWatch() {
        deployment.checkAlive();
        if (sampling != null) {
            sampling.collect();
        }
    }

    private static void requireOwnClock(AgentClient driver) {
        long before = System.nanoTime();
        long read = driver.ask(Route.CLOCK);
        if (read < before || read > System.nanoTime()) {
            throw new RuntimeFault(
                    "the probe does not share this machine's clock, so k6's times cannot be set against its samples");
        }
    }
}

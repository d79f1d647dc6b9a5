package dev.throttlelab.run.trial;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LabOrder;
import dev.throttlelab.api.protocol.LabOutcome;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.store.result.Measurement;
import java.time.Duration;
import java.util.List;

/** One run of a lab. It warms up unwatched, so that the counters cover the run alone. */
final class LabTrial {
    private static final Duration TIMEOUT = Duration.ofMinutes(30);

    private LabTrial() {}

    static TrialOutcome run(Deployment deployment, Target.Lab lab, ReadyTargets targets, TrialListener listener) {
        AgentClient relay = deployment.drivers().get(0);
        Endpoint bench = targets.endpoints().get(0);
        listener.onProgress(TrialPhase.WARMING_UP, null);
        relay.relay(bench, Route.LAB_PREPARE, new LabOrder(lab.kind(), lab.settings()), TIMEOUT);

        listener.onProgress(TrialPhase.MEASURING, null);
        ClockSynchronizer clocks = new ClockSynchronizer(relay);
        ProbeGroup probes = new ProbeGroup(targets, clocks);
        long opening = clocks.soon(probes.agents());
        probes.start(opening, null);
        Interruption.sleep(Duration.ofNanos(opening - relay.ask(Route.CLOCK)).plusMillis(2));
        LabOutcome outcome = relay.relay(bench, Route.LAB_RUN, Route.Nothing.NOTHING, TIMEOUT);
        ProbeGroup.Results seen = probes.finish(List::of);
        targets.requireNoneKilled();
        return new TrialOutcome.Measured(
                new Measurement(
                        0,
                        seen.windowNanos(),
                        0,
                        List.of(),
                        targets.results(),
                        seen.results(),
                        null,
                        ResultConverter.lab(lab.kind(), outcome)),
                seen.errors());
    }
}

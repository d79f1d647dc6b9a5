package dev.throttlelab.run.trial;

import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LabOrder;
import dev.throttlelab.api.protocol.LabOutcome;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.evidence.TrialEvidence;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ServiceResult;
import java.time.Duration;
import java.util.List;

/** One run of a lab. The probes start after its warm-up, so that the counters cover only the run. */
final class LabTrial {
    private static final Duration TIMEOUT = Duration.ofMinutes(30);

    private LabTrial() {}

    static TrialOutcome run(Deployment deployment, Target.Lab lab, ReadyTargets targets, TrialListener listener) {
        AgentClient relay = deployment.drivers().get(0);
        Endpoint endpoint = targets.endpoints().get(0);
        listener.onProgress(TrialPhase.WARMING_UP, null);
        relay.relay(endpoint, Route.LAB_PREPARE, new LabOrder(lab.kind(), lab.settings()), TIMEOUT);

        listener.onProgress(TrialPhase.MEASURING, null);
        ClockSynchronizer clocks = new ClockSynchronizer(relay);
        ProbeGroup probes = new ProbeGroup(targets, clocks, Slices.SECONDS);
        long start = clocks.earliestStart(probes.agents(), ClockSynchronizer.WINDOW_LEAD);
        probes.start(start, null);
        Interruption.sleep(Duration.ofNanos(start - relay.ask(Route.CLOCK)).plusMillis(2));
        LabOutcome outcome = relay.relay(endpoint, Route.LAB_RUN, Route.Nothing.NOTHING, TIMEOUT);
        ProbeGroup.Results probed = probes.finish(List::of);
        targets.requireNoneKilled();
        return new TrialOutcome.Measured(
                new Measurement(
                        0,
                        probed.windowNanos(),
                        0,
                        List.of(),
                        List.of(ServiceResult.target(
                                targets.results(Service.TARGET, probed.results(), List.of()), null)),
                        ResultConverter.lab(lab.kind(), outcome),
                        null,
                        null,
                        null),
                probed.errors(),
                new TrialEvidence(null, probed.samples()).attachments());
    }
}

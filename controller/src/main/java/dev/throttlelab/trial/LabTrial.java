package dev.throttlelab.trial;

import dev.throttlelab.agent.wire.Endpoint;
import dev.throttlelab.agent.wire.LabOrder;
import dev.throttlelab.agent.wire.LabOutcome;
import dev.throttlelab.agent.wire.Route;
import dev.throttlelab.plan.Target;
import dev.throttlelab.result.Measurement;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Stage;
import java.time.Duration;
import java.util.List;

/** One run of a lab. It warms up unwatched, so that the counters cover the run alone. */
final class LabTrial {
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    private LabTrial() {}

    static Outcome run(Stage stage, Target.Lab lab, Targets targets, Onlooker onlooker) {
        AgentClient relay = stage.drivers().get(0);
        Endpoint bench = targets.endpoints().get(0);
        onlooker.see(Phase.WARMING_UP, null);
        relay.relay(bench, Route.LAB_PREPARE, new LabOrder(lab.kind(), lab.settings()), PATIENCE);

        onlooker.see(Phase.MEASURING, null);
        Clocks clocks = new Clocks(relay);
        Probes probes = new Probes(targets, clocks);
        long opening = clocks.soon(probes.agents());
        probes.start(opening, null);
        Interruption.sleep(Duration.ofNanos(opening - relay.ask(Route.CLOCK)).plusMillis(2));
        LabOutcome outcome = relay.relay(bench, Route.LAB_RUN, Route.Nothing.NOTHING, PATIENCE);
        Probes.Seen seen = probes.finish(List::of);
        targets.requireNoneKilled();
        return new Outcome.Measured(
                new Measurement(
                        0,
                        seen.windowNanos(),
                        0,
                        List.of(),
                        targets.results(),
                        seen.results(),
                        null,
                        Readings.lab(lab.kind(), outcome)),
                seen.flaws());
    }
}

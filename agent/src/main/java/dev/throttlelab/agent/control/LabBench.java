package dev.throttlelab.agent.control;

import dev.throttlelab.agent.lab.Labs;
import dev.throttlelab.agent.wire.LabOutcome;
import dev.throttlelab.agent.wire.Route;
import java.util.concurrent.Callable;

/** The lab role: warms one lab up, then runs it when the probe is watching. */
public final class LabBench {
    private volatile Callable<LabOutcome> prepared = () -> {
        throw new IllegalStateException("no lab has been prepared");
    };

    public void serve(Routes routes) {
        routes.obey(
                        Route.LAB_PREPARE,
                        order -> prepared = Labs.named(order.kind())
                                .orElseThrow(() -> new IllegalStateException("this agent has no lab " + order.kind()))
                                .prepare(order.settings()))
                .on(Route.LAB_RUN, nothing -> prepared.call());
    }
}

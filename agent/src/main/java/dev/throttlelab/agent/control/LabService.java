package dev.throttlelab.agent.control;

import dev.throttlelab.agent.lab.Lab;
import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.protocol.LabOutcome;
import dev.throttlelab.api.protocol.Route;
import java.util.concurrent.Callable;

/** The lab role: warms one lab up, then runs it when the probe is watching. */
public final class LabService {
    private volatile Callable<LabOutcome> prepared = () -> {
        throw new IllegalStateException("no lab has been prepared");
    };

    public void serve(ControlRouter routes) {
        routes.onCommand(
                        Route.LAB_PREPARE,
                        order -> prepared = LabKind.named(order.kind())
                                .map(Lab::of)
                                .orElseThrow(() -> new IllegalStateException("this agent has no lab " + order.kind()))
                                .prepare(order.settings()))
                .on(Route.LAB_RUN, nothing -> prepared.call());
    }
}

package dev.throttlelab.runtime;

import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.plan.BadPlanException;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Asks a profiler whether it may sample stacks. A profiler is an agent of its own, so drivers and probes never gain its
 * rights, naming stacks never pauses them, and its loss costs no measurement.
 */
public final class ProfileRights {
    /** For a profiler that has its capabilities, and is refused all the same. */
    public static final String OF_CONTAINERS =
            "it needs Linux 5.8 or later and a container runtime that is not rootless;"
                    + " where kernel.perf_event_paranoid is above 2, run there: sysctl kernel.perf_event_paranoid=2";

    public static final String OF_PROCESSES =
            "run as root, or to sample your own processes: sudo sysctl kernel.perf_event_paranoid=0";

    private ProfileRights() {}

    /** A pool whose agents are {@link #checked} as they start. */
    public static AgentPool pool(IntFunction<AgentPool.Started> start, String remedy) {
        return new AgentPool(slotId -> {
            AgentPool.Started started = start.apply(slotId);
            try {
                var unused = checked(started.client(), remedy);
                return started;
            } catch (RuntimeException e) {
                started.remove();
                throw e;
            }
        });
    }

    /** Returns the profiler, or throws {@link RuntimeFault} with what it lacks and the remedy. */
    public static AgentClient checked(AgentClient profiler, String remedy) {
        try {
            profiler.call(Route.PROFILE_CHECK, new ProfileOrder(List.of(), false));
            return profiler;
        } catch (RuntimeFault e) {
            throw profiler.isLost() ? e : new RuntimeFault(e.reason() + "; " + remedy, e);
        }
    }

    /** Turns the failure to get a profiler into a refusal, since nothing has been measured yet. */
    public static void require(Runnable check) {
        try {
            check.run();
        } catch (RuntimeFault e) {
            throw new BadPlanException("cannot profile: " + e.reason());
        }
    }
}

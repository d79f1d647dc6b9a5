package dev.throttlelab.runtime;

import java.util.List;

/** The agents, services and targets of one trial. For one thread. */
public interface Stage extends AutoCloseable {
    /** One for each of {@code load.agents}; for a lab, the one agent that relays to it. */
    List<AgentClient> drivers();

    /** Starts any services, waits for them, and starts the targets under their limits without waiting for those. */
    List<Replica> startTargets();

    /** Throws {@link RuntimeFault} if a target or service has ended. Cheap, since it is called several times a second. */
    void checkAlive();

    /** The last lines that the targets and services wrote, under their names; whatever can still be had. */
    String logs();

    /** Removes the targets and services. The load has been stopped by then. */
    @Override
    void close();
}

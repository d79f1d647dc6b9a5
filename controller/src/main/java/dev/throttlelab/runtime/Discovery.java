package dev.throttlelab.runtime;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.TargetLabels;
import java.util.List;

/** Finds the user's running targets as they come and go, and starts the probes that can see them. It only reads them. */
public interface Discovery extends AutoCloseable {
    /**
     * A running target.
     *
     * @param name unique among the targets, and the same after a restart
     * @param machine which probe can see it
     */
    record Found(String name, TargetLabels labels, String machine, CgroupLocator cgroup) {}

    /** Those that run now. Throws {@link RuntimeFault} if they cannot be listed. */
    List<Found> targets();

    /** Whether the user named one thing, which is then the first of the targets. */
    boolean namesOne();

    /**
     * A machine's probe, started if it has none that answers. It lives for at least an hour after each call. One thread
     * asks for a machine at a time.
     */
    AgentClient probe(String machine);

    /**
     * As {@link #probe}, the agent that may sample stacks; for the empty name, that of any machine. Throws {@link RuntimeFault}
     * with the remedy if it lacks the right.
     */
    AgentClient profiler(String machine);

    /** Removes the probe of a machine that has no targets left. */
    default void release(String machine) {}

    /** Removes the probes. */
    @Override
    void close();
}

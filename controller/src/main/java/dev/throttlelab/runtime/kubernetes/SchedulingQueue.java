package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.runtime.Interruption;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Lets one trial at a time wait for nodes, so that two never each hold a part of what they need. A trial waits only while
 * others of the run hold nodes, since those are sure to come free.
 */
final class SchedulingQueue {
    private final Semaphore turn = new Semaphore(1, true);

    /** By slot, how many deployments have nodes: a target's, and that of its tenants. */
    private final Map<Integer, Integer> holders = new ConcurrentHashMap<>();

    /** Runs a step that returns once its pods have nodes. The caller must {@link #leave} whether or not it succeeds. */
    void schedule(int slotId, Runnable step) {
        // A target follows its tenants to their nodes, which a trial that has the turn may be waiting for.
        boolean queues = !holders.containsKey(slotId);
        if (queues) {
            Interruption.block(turn::acquire);
        }
        try {
            holders.merge(slotId, 1, Integer::sum);
            step.run();
        } finally {
            if (queues) {
                turn.release();
            }
        }
    }

    /** Whether a trial of another slot will give nodes up. One that is itself waiting holds none. */
    boolean othersHoldNodes(int slotId) {
        return holders.getOrDefault(slotId, 0) == 1 && holders.size() > 1;
    }

    void leave(int slotId) {
        holders.computeIfPresent(slotId, (key, count) -> count == 1 ? null : count - 1);
    }
}

package dev.throttlelab.model;

import org.jspecify.annotations.Nullable;

/** One request on its way through a simulation, or a piece of background work. */
public final class SimulatedRequest {
    /** What became of a request, as its driver sees it. A target goes on working on one that timed out. */
    public enum Outcome {
        OK,
        TIMED_OUT,
        DROPPED
    }

    public final long dueNanos;
    final int replica;
    long cpuLeftNanos;
    long waitNanos;
    long cpuAfterWaitNanos;
    long besideNanos;
    int besideThreads;

    /** Its position among the scenario's names. */
    int kind;

    boolean background;

    long waitEndsNanos;
    boolean sent;
    public long endNanos;
    long frozenNanos;

    public @Nullable Outcome outcome;

    public SimulatedRequest(long dueNanos, int replica, long cpuNanos) {
        this.dueNanos = dueNanos;
        this.replica = replica;
        this.cpuLeftNanos = cpuNanos;
    }

    public long latencyNanos() {
        return endNanos - dueNanos;
    }
}

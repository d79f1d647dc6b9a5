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

    /** The threads of a replica that can do a step. */
    enum Threads {
        WORKERS,
        EVENT_LOOP,
        BACKGROUND
    }

    /** CPU time on one thread, and then a wait that holds none. */
    record Step(
            Threads threads,
            long cpuNanos,
            long waitNanos,
            @Nullable Step next) {}

    public final long dueNanos;
    final int replica;
    Step step;
    long cpuLeftNanos;
    long besideNanos;
    int besideThreads;

    /** Its position among the scenario's names. */
    int kind;

    long waitEndsNanos;
    boolean sent;
    public long endNanos;
    public long frozenNanos;

    public @Nullable Outcome outcome;

    /** One that needs only a worker's CPU time. */
    public SimulatedRequest(long dueNanos, int replica, long cpuNanos) {
        this(dueNanos, replica, new Step(Threads.WORKERS, cpuNanos, 0, null));
    }

    SimulatedRequest(long dueNanos, int replica, Step first) {
        this.dueNanos = dueNanos;
        this.replica = replica;
        step = first;
        cpuLeftNanos = first.cpuNanos;
    }

    /** Moves on to the next step, if there is one. */
    boolean advance() {
        Step next = step.next;
        if (next != null) {
            step = next;
            cpuLeftNanos = next.cpuNanos;
        }
        return next != null;
    }

    public long latencyNanos() {
        return endNanos - dueNanos;
    }
}

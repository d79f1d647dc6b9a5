package dev.throttlelab.capacity;

import org.jspecify.annotations.Nullable;

/** One request on its way through a simulation. */
final class Job {
    /** What became of a request, as its driver sees it. A target goes on working on one that timed out. */
    enum Fate {
        OK,
        TIMED_OUT,
        DROPPED
    }

    final long dueNanos;
    final int replica;
    long cpuLeftNanos;
    long waitNanos;
    boolean sent;
    long endNanos;
    long frozenNanos;

    @Nullable
    Fate fate;

    Job(long dueNanos, int replica, long cpuNanos) {
        this.dueNanos = dueNanos;
        this.replica = replica;
        this.cpuLeftNanos = cpuNanos;
    }

    long latencyNanos() {
        return endNanos - dueNanos;
    }
}

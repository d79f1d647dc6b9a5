package dev.throttlelab.agent.load;

/** One scheduled request, from the moment that it leaves the schedule until it ends. For one event loop. */
final class ScheduledRequest {
    final long index;
    final long dueNanos;

    /** Its position among the plan's requests. */
    final int kind;

    /** How often it was written: twice at most. */
    int sends;

    ScheduledRequest(long index, long dueNanos, int kind) {
        this.index = index;
        this.dueNanos = dueNanos;
        this.kind = kind;
    }
}

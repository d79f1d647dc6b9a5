package dev.throttlelab.agent.load;

/** One scheduled request, from when it leaves the queue until it ends. */
final class ScheduledRequest {
    final long index;
    final long dueNanos;

    /** Its position among the plan's requests. */
    final int position;

    /** How often it was written. */
    int sends;

    ScheduledRequest(long index, long dueNanos, int position) {
        this.index = index;
        this.dueNanos = dueNanos;
        this.position = position;
    }
}

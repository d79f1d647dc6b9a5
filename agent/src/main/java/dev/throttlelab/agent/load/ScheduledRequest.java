package dev.throttlelab.agent.load;

import org.jspecify.annotations.Nullable;

/** One scheduled request or step, from when it leaves the queue until it ends. */
final class ScheduledRequest {
    final long dueNanos;

    /** Its position among the plan's requests. */
    final int position;

    final RequestFactory factory;
    final Scope scope;

    /** Null unless it is a step. */
    final @Nullable OpenJourney journey;

    /** How often it was written. */
    int sends;

    ScheduledRequest(long dueNanos, int position, RequestFactory factory, Scope scope, @Nullable OpenJourney journey) {
        this.dueNanos = dueNanos;
        this.position = position;
        this.factory = factory;
        this.scope = scope;
        this.journey = journey;
    }

    /** Its index in the schedule, or its journey's. */
    long index() {
        return scope.index();
    }
}

package dev.throttlelab.store.result;

/** Requests by outcome. {@code scheduled} is the sum of the other four. */
public record RequestCounts(long scheduled, long ok, long failed, long timedOut, long dropped) {
    public static final RequestCounts NONE = new RequestCounts(0, 0, 0, 0, 0);

    public RequestCounts plus(RequestCounts other) {
        return new RequestCounts(
                scheduled + other.scheduled,
                ok + other.ok,
                failed + other.failed,
                timedOut + other.timedOut,
                dropped + other.dropped);
    }

    public long unsuccessful() {
        return scheduled - ok;
    }

    /** Nothing is recommended under which this is so, whatever the goals. */
    public boolean mostlyFailed() {
        return unsuccessful() > ok;
    }

    /** The share that did not succeed; 0 when none was scheduled. */
    public double errorShare() {
        return (double) unsuccessful() / Math.max(1, scheduled);
    }
}

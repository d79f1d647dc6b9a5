package dev.throttlelab.store.result;

/**
 * Requests by outcome. {@code scheduled} is the sum of the others.
 *
 * @param notSent steps whose journey had ended at an earlier step that did not succeed
 */
public record RequestCounts(long scheduled, long ok, long failed, long timedOut, long dropped, long notSent) {
    private static final double MAX_NOT_SENT = 0.05;

    public static final RequestCounts NONE = new RequestCounts(0, 0, 0, 0, 0);

    /** Of requests that are no steps. */
    public RequestCounts(long scheduled, long ok, long failed, long timedOut, long dropped) {
        this(scheduled, ok, failed, timedOut, dropped, 0);
    }

    public RequestCounts plus(RequestCounts other) {
        return new RequestCounts(
                scheduled + other.scheduled,
                ok + other.ok,
                failed + other.failed,
                timedOut + other.timedOut,
                dropped + other.dropped,
                notSent + other.notSent);
    }

    /** Those that a driver had to send. */
    public long fellDue() {
        return scheduled - notSent;
    }

    /** Whether so many steps were not sent that the target had clearly less load than was planned. */
    public boolean lightenedLoad() {
        return notSent > MAX_NOT_SENT * scheduled;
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

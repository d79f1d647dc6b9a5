package dev.throttlelab.result;

/** What became of requests. {@code scheduled} is the sum of the other four. */
public record Counts(long scheduled, long ok, long failed, long timedOut, long dropped) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0);

    public Counts plus(Counts other) {
        return new Counts(
                scheduled + other.scheduled,
                ok + other.ok,
                failed + other.failed,
                timedOut + other.timedOut,
                dropped + other.dropped);
    }

    public long unsuccessful() {
        return scheduled - ok;
    }

    /** The share that did not succeed; 0 of none. */
    public double errorShare() {
        return (double) unsuccessful() / Math.max(1, scheduled);
    }
}

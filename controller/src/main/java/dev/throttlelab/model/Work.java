package dev.throttlelab.model;

/**
 * What one request asks of its service.
 *
 * @param cpuNanos the CPU time that its response waits for
 * @param innerWaitNanos time off the CPU, after which the service needs the CPU again, as for a database
 * @param outerWaitNanos time after the service has answered, as for the network
 * @param besideNanos CPU time that it causes on other threads, as for a collection
 * @param besideThreads how many threads share that
 */
public record Work(long cpuNanos, long innerWaitNanos, long outerWaitNanos, long besideNanos, int besideThreads) {
    /** A recorded wait that is shorter than this is taken to be the network's. */
    private static final long MIN_INNER_WAIT_NANOS = 1_000_000;

    public long waitNanos() {
        return innerWaitNanos + outerWaitNanos;
    }

    public Work withWait(long nanos) {
        long inner = nanos < MIN_INNER_WAIT_NANOS ? 0 : nanos;
        return new Work(cpuNanos, inner, nanos - inner, besideNanos, besideThreads);
    }

    Work scaled(double factor) {
        return new Work(
                Math.round(cpuNanos * factor),
                innerWaitNanos,
                outerWaitNanos,
                Math.round(besideNanos * factor),
                besideThreads);
    }
}

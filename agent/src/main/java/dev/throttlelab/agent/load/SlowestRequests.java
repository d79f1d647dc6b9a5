package dev.throttlelab.agent.load;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.protocol.LoadReport;
import java.util.Collection;
import java.util.Comparator;
import java.util.PriorityQueue;

/** The slowest requests of a schedule, in bounded memory. It is not thread-safe. */
final class SlowestRequests {
    private static final int MAX_KEPT = 10_000;

    private final int capacity;
    private final long stride;
    private final PriorityQueue<LoadReport.Slow> kept =
            new PriorityQueue<>(Comparator.comparingLong(LoadReport.Slow::rankNanos));

    /** Keeps the slowest 5% of the requests, or if those are too many, the slowest 5% of a random sample. */
    SlowestRequests(long scheduled) {
        this.stride = 1 + LoadReport.slowestWanted(scheduled) / MAX_KEPT;
        this.capacity = (int) (LoadReport.slowestWanted(scheduled) / stride);
    }

    /** How many requests each kept one stands for. */
    long stride() {
        return stride;
    }

    void offer(long index, long rankNanos, long dueNanos, long endNanos, boolean ok, int replica) {
        LoadReport.Slow fastest = kept.peek();
        boolean full = kept.size() >= capacity;
        if ((full && fastest != null && rankNanos <= fastest.rankNanos())
                || (stride > 1 && Long.remainderUnsigned(IndexedRandom.bits(0, index), stride) != 0)) {
            return;
        }
        if (full) {
            kept.remove();
        }
        kept.add(new LoadReport.Slow(rankNanos, dueNanos, endNanos, ok, replica));
    }

    Collection<LoadReport.Slow> kept() {
        return kept;
    }
}

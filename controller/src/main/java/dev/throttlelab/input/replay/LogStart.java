package dev.throttlelab.input.replay;

import dev.throttlelab.input.accesslog.LoggedRequest;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * Finds where a log's traffic begins. A line is written when its request ends, so of the time before the first line a
 * log has only the few requests that lasted long enough, such as streams and downloads.
 */
final class LogStart {
    private static final long SECOND = 1_000_000;
    private static final int MAX_EARLY = 50_000;

    /** Early requests are left out only if they are this many times sparser than the rest, */
    private static final int SPARSER = 10;

    /** and at most this share of the log. Otherwise the file is just not in the order of writing. */
    private static final double MAX_EARLY_SHARE = 0.25;

    /** The first arrival to replay, and how many requests came before it. */
    record Cut(long firstMicros, long skipped) {}

    private final PriorityQueue<Long> earliest = new PriorityQueue<>(Comparator.reverseOrder());
    private long count;
    private long lastMicros = Long.MIN_VALUE;
    private long firstEndMicros = Long.MAX_VALUE;

    /** The arrival of the request that ended first; without durations, of the first line. */
    private long openingMicros;

    void add(long arrivalMicros, long durationMicros) {
        if (count++ == 0) {
            openingMicros = arrivalMicros;
        }
        if (durationMicros != LoggedRequest.UNKNOWN && arrivalMicros + durationMicros < firstEndMicros) {
            firstEndMicros = arrivalMicros + durationMicros;
            openingMicros = arrivalMicros;
        }
        lastMicros = Math.max(lastMicros, arrivalMicros);
        if (earliest.size() < MAX_EARLY || arrivalMicros < earliest.element()) {
            earliest.add(arrivalMicros);
        }
        if (earliest.size() > MAX_EARLY) {
            earliest.remove();
        }
    }

    /** Needs at least one request. */
    Cut cut() {
        long[] arrivals = earliest.stream().mapToLong(Long::longValue).sorted().toArray();
        int early = 0;
        while (early < arrivals.length && arrivals[early] < openingMicros - SECOND) {
            early++;
        }
        double meanGap = (double) (lastMicros - openingMicros) / (count - early);
        boolean stragglers = early < arrivals.length
                && early <= MAX_EARLY_SHARE * count
                && meanGap * SPARSER * early < openingMicros - arrivals[0];
        return stragglers ? new Cut(arrivals[early], early) : new Cut(arrivals[0], 0);
    }
}

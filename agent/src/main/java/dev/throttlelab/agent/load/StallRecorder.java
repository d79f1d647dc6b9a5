package dev.throttlelab.agent.load;

import dev.throttlelab.api.protocol.Stall;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;

/** Records when an event loop woke late, and how long the requests that piled up took to clear. Not thread-safe. */
final class StallRecorder {
    private static final int MAX_KEPT = 2000;

    private record Uncleared(long startNanos, long endNanos, long openBefore) {}

    /** The latest on top. It began with the most requests open, so it clears first. */
    private final Deque<Uncleared> uncleared = new ArrayDeque<>();

    private final PriorityQueue<Stall> longest = new PriorityQueue<>(Comparator.comparingLong(Stall::nanos));
    private long openBefore;

    /** Takes each turn of the loop, with how many requests had then fallen due and not ended. */
    void woke(long plannedNanos, long nowNanos, long open) {
        if (nowNanos - plannedNanos >= Stall.MIN_NANOS) {
            uncleared.push(new Uncleared(plannedNanos, nowNanos, openBefore));
        }
        // The request for which the loop woke is no backlog.
        while (!uncleared.isEmpty() && open - 1 <= uncleared.element().openBefore()) {
            Uncleared stall = uncleared.pop();
            longest.add(new Stall(stall.startNanos(), stall.endNanos(), nowNanos));
            if (longest.size() > MAX_KEPT) {
                longest.remove();
            }
        }
        openBefore = open;
    }

    /** Complete after a turn with no request open. */
    List<Stall> stalls() {
        return List.copyOf(longest);
    }
}

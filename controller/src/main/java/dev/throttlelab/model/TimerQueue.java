package dev.throttlelab.model;

import java.util.Arrays;

/** A fixed set of timers, as a tournament tree. Of two that are due together, the lower number fires first. */
final class TimerQueue {
    static final long NEVER = Long.MAX_VALUE;

    private final long[] dueNanos;
    private final int[] winners;

    TimerQueue(int timers) {
        int leaves = Integer.highestOneBit(2 * timers - 1);
        dueNanos = new long[leaves];
        Arrays.fill(dueNanos, NEVER);
        winners = new int[2 * leaves];
        for (int node = 2 * leaves - 1; node > 0; node--) {
            winners[node] = node >= leaves ? node - leaves : winners[2 * node];
        }
    }

    void set(int timer, long nanos) {
        dueNanos[timer] = nanos;
        for (int node = (timer + dueNanos.length) / 2; node > 0; node /= 2) {
            int left = winners[2 * node];
            int right = winners[2 * node + 1];
            winners[node] = dueNanos[right] < dueNanos[left] ? right : left;
        }
    }

    int first() {
        return winners[1];
    }

    long dueNanos(int timer) {
        return dueNanos[timer];
    }
}

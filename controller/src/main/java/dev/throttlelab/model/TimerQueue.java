package dev.throttlelab.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/** A fixed set of timers, as a tournament tree. Of two that are due together, the one created first fires first. */
final class TimerQueue {
    static final long NEVER = Long.MAX_VALUE;

    private final List<LongConsumer> actions = new ArrayList<>();
    private final long[] dueNanos;
    private final int[] winners;

    /** Its action is given the time, and must set it again, if only to {@link #NEVER}. */
    final class Timer {
        private final int index = actions.size();

        Timer(LongConsumer action) {
            actions.add(action);
        }

        void set(long nanos) {
            dueNanos[index] = nanos;
            for (int node = (index + dueNanos.length) / 2; node > 0; node /= 2) {
                int left = winners[2 * node];
                int right = winners[2 * node + 1];
                winners[node] = dueNanos[right] < dueNanos[left] ? right : left;
            }
        }

        long dueNanos() {
            return dueNanos[index];
        }
    }

    TimerQueue(int capacity) {
        int leaves = Integer.highestOneBit(2 * capacity - 1);
        dueNanos = new long[leaves];
        Arrays.fill(dueNanos, NEVER);
        winners = new int[2 * leaves];
        for (int node = 2 * leaves - 1; node > 0; node--) {
            winners[node] = node >= leaves ? node - leaves : winners[2 * node];
        }
    }

    /** Fires the earliest timer, and returns its time. */
    long fireNext() {
        long now = dueNanos[winners[1]];
        actions.get(winners[1]).accept(now);
        return now;
    }
}

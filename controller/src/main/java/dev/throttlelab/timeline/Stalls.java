package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.Stall;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** The stalls of a window's drivers, or of one replica's machine, and what they cost a request. */
final class Stalls {
    /** A request that is this many times as long as a stall may have been waiting through it anyway. */
    private static final int MAX_RATIO = 10;

    private final List<Stall> byStart;

    /** For each stall, when it and all before it had cleared. */
    private final long[] cleared;

    Stalls(List<Stall> stalls) {
        byStart = stalls.stream()
                .sorted(Comparator.comparingLong(Stall::startNanos))
                .toList();
        cleared = byStart.stream()
                .mapToLong(stall -> Math.max(stall.endNanos(), stall.clearedNanos()))
                .toArray();
        Arrays.parallelPrefix(cleared, Math::max);
    }

    /** The part of a request's latency that it spent in stalls, or behind the backlog of one. */
    long delayNanos(long due, long end) {
        long inside = 0;
        long behind = 0;
        long counted = due;
        for (Stall stall : byStart.subList(Math.abs(Arrays.binarySearch(cleared, due) + 1), cleared.length)) {
            if (stall.startNanos() >= end) {
                break;
            }
            behind = Math.max(behind, stall.delayAt(due));
            if (stall.endNanos() > counted && stall.nanos() * MAX_RATIO >= end - due) {
                long until = Math.min(end, stall.endNanos());
                inside += until - Math.max(counted, stall.startNanos());
                counted = until;
            }
        }
        return Math.min(end - due, Math.max(inside, behind));
    }
}

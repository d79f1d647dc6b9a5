package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Stall;
import java.util.Comparator;
import java.util.List;

/** The stalls of a window's drivers, or of one replica's machine, and what they cost a request. */
public final class Stalls {
    /** A request that is this many times as long as a stall may have been waiting through it anyway. */
    private static final int MAX_RATIO = 10;

    private final List<Stall> byStart;

    Stalls(List<Stall> stalls) {
        byStart = stalls.stream()
                .sorted(Comparator.comparingLong(Stall::startNanos))
                .toList();
    }

    public static Stalls ofDrivers(List<LoadReport> reports) {
        return new Stalls(
                reports.stream().flatMap(report -> report.stalls().stream()).toList());
    }

    /** The part of a request's latency that it spent in stalls, or behind the backlog of one. */
    public long delayNanos(long due, long end) {
        long inside = 0;
        long behind = 0;
        long counted = due;
        for (Stall stall : byStart) {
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

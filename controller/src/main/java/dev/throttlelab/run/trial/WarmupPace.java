package dev.throttlelab.run.trial;

import dev.throttlelab.api.protocol.FastRound;
import java.util.List;

/**
 * Finds the highest rate that a target answers well, from round to round of a fast warm-up. The rate doubles at first,
 * gives way when latency rises or the CPUs are crowded, and then climbs in small steps. A rate that brought errors, or took memory near its limit,
 * is not tried again. It never falls below the plan's.
 */
final class WarmupPace {
    /** For each replica. A JIT needs no more, and a service without one is spared. */
    private static final double MAX_REQUESTS_PER_SECOND = 2000;

    private static final double STEP_UP = 1.25;
    private static final double STEP_DOWN = 0.7;

    /** A median is too slow beyond this multiple of the best, and a margin for a busy machine. */
    private static final double SLOW_FACTOR = 3;

    private static final double SLOW_MARGIN_MS = 30;

    /**
     * Beyond this multiple of their CPU time in waiting, a target's threads crowd out its compilers. Latency does not show
     * that in a cold target, whose best is slow too.
     */
    private static final double CROWDED_FACTOR = 3;

    private static final double FAILURE_MARGIN = 0.01;
    private static final double FULL_MEMORY = 0.85;
    private static final double MEMORY_GROWTH = 0.002;

    /** More than a machine's changes of speed explain. */
    private static final double DEARER_FACTOR = 2;

    private static final double CLIMBING_SECONDS = 0.5;
    private static final double ROUND_SECONDS = 1;
    private static final int MIN_ARRIVALS = 4;

    private final double planRate;
    private final WarmupRound before;

    /** The arrivals a second that a fast round's requests in flight would carry if each took a millisecond. */
    private final double carriedAtOneMs;

    private double ceiling;
    private double rate;
    private boolean doubling = true;
    private boolean rose;
    private double bestMedianMs = Double.POSITIVE_INFINITY;
    private double leastFailedShare = 1;
    private double memoryShare;

    /** Rates count arrivals. {@code before} is a round at the plan's rate, under the plan's limits. */
    WarmupPace(double planRate, double requestsPerArrival, int replicas, WarmupRound before) {
        this.planRate = planRate;
        this.before = before;
        this.carriedAtOneMs = 1000.0 * FastRound.MAX_IN_FLIGHT * replicas / requestsPerArrival;
        this.ceiling = Math.max(planRate, MAX_REQUESTS_PER_SECOND * replicas / requestsPerArrival);
        this.memoryShare = before.memoryShare();
        // Its threads waited for their quota, which is now lifted.
        adjust(planRate, before, false);
    }

    /** The rate for the next round. */
    double rate() {
        return rate;
    }

    /** Whether the rate is still doubling. Requests cost less at a higher rate, so such rounds cannot be compared. */
    boolean isClimbing() {
        return doubling && rose;
    }

    static FastRound round(double at, boolean climbing) {
        double seconds = Math.max(climbing ? CLIMBING_SECONDS : ROUND_SECONDS, MIN_ARRIVALS / at);
        return new FastRound(at, (long) (seconds * 1e9));
    }

    /** Takes a round and the rate at which it was sent. */
    void adjust(double sent, WarmupRound round) {
        adjust(sent, round, round.waitingNanos() > CROWDED_FACTOR * round.costNanos());
    }

    private void adjust(double sent, WarmupRound round, boolean crowded) {
        boolean fillsMemory = round.memoryShare() > Math.max(FULL_MEMORY, memoryShare + MEMORY_GROWTH);
        double next = sent * (doubling ? 2 : STEP_UP);
        if (failsMore(round) || round.failures() > round.successes() || fillsMemory) {
            next = sent / 2;
            // A cold target may fail at the plan's own rate, and still take more later.
            ceiling = sent > planRate ? Math.max(planRate, next) : ceiling;
        } else if (crowded || round.medianMs() > SLOW_FACTOR * bestMedianMs + SLOW_MARGIN_MS) {
            next = sent * STEP_DOWN;
        }
        if (round.successes() > round.failures()) {
            bestMedianMs = Math.min(bestMedianMs, round.medianMs());
        }
        // A target that waits long for others would get less from a fast round than from the plan's rate.
        rate = Math.max(planRate, Math.min(Math.min(ceiling, carriedAtOneMs / bestMedianMs), next));
        rose = rate > sent;
        doubling &= rate >= sent;
        memoryShare = round.memoryShare();
        leastFailedShare = Math.min(leastFailedShare, round.failedShare());
    }

    /** Whether a round at the plan's rate shows an after-effect, such as a spent allowance or a worker's queue. */
    boolean isStrained(WarmupRound round) {
        return failsMore(round)
                || WarmupRound.costMs(List.of(round)) > DEARER_FACTOR * WarmupRound.costMs(List.of(before));
    }

    private boolean failsMore(WarmupRound round) {
        return round.failedShare() > 2 * leastFailedShare + FAILURE_MARGIN;
    }
}

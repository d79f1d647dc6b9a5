package dev.throttlelab.demand;

import dev.throttlelab.store.result.WatchVerdict;
import org.jspecify.annotations.Nullable;

/**
 * What a target's counters show over some time, and the one rule that turns this into a verdict. The live table, the
 * metrics and the reports all ask it.
 *
 * @param quotaCpus the tightest quota on the target or above it; null if there is none
 * @param throttledPeriods as its own quota counts them, so without a parent's
 * @param throttledMs the kernel's sum over CPUs, a parent's included
 * @param frozenLowMs with {@code frozenHighMs}, bounds on the time in which a quota let nothing run
 * @param stalledShare of the finely sampled time in which it had work, the part in freezes longer than {@code
 *     maxDelayMs}; null if it was only surveyed
 * @param waitMs runnable but off the CPU, throttled time included: its threads' {@code schedstat}, or its CPU pressure;
 *     null if neither was read
 */
public record Harm(
        double windowMs,
        double usageMs,
        @Nullable Double quotaCpus,
        long periods,
        long throttledPeriods,
        double throttledMs,
        double frozenLowMs,
        double frozenHighMs,
        @Nullable Double stalledShare,
        @Nullable Double waitMs,
        double maxDelayMs) {
    /** Stalls reach p99 once they take this share of the time in which there is work. */
    public static final double P99_SHARE = 0.01;

    /** The usual alert, {@code CPUThrottlingHigh}, fires above this share of throttled periods. */
    public static final double USUAL_ALERT_SHARE = 0.25;

    private static final double CONTENDED_SHARE_OF_TIME = 0.02;
    private static final double CONTENDED_SHARE_OF_USAGE = 0.5;

    public WatchVerdict verdict() {
        if (windowMs <= 0) {
            return WatchVerdict.UNKNOWN;
        }
        WatchVerdict ofQuota = ofQuota();
        // Where the quota may be at fault, so may the waits of the threads that queue behind a throttled one.
        boolean cleared = ofQuota == WatchVerdict.HARMLESS || ofQuota == WatchVerdict.NOT_THROTTLED;
        return cleared && isContended() ? WatchVerdict.CONTENDED : ofQuota;
    }

    /** The verdict on the quotas alone, whatever the neighbours do. */
    public WatchVerdict ofQuota() {
        if (throttledPeriods == 0 && throttledMs == 0 && frozenHighMs == 0) {
            return WatchVerdict.NOT_THROTTLED;
        }
        if (neverCatchesUp()) {
            return WatchVerdict.HARMFUL;
        }
        if (stalledShare != null) {
            return stalledShare >= P99_SHARE ? WatchVerdict.HARMFUL : WatchVerdict.HARMLESS;
        }
        if (boundsShowStalls()) {
            return WatchVerdict.HARMFUL;
        }
        return frozenHighMs < P99_SHARE * Math.min(windowMs, usageMs) ? WatchVerdict.HARMLESS : WatchVerdict.UNKNOWN;
    }

    /** Work queues behind a quota that runs out in every period, however short each freeze is. */
    public boolean neverCatchesUp() {
        return quotaCpus != null
                && periods > 0
                && CpuDemand.saturates(usageMs / (quotaCpus * windowMs))
                && CpuDemand.saturates((double) throttledPeriods / periods);
    }

    /** The wait that throttling does not account for. */
    public @Nullable Double cpuWaitMs() {
        return waitMs == null ? null : Math.max(0, waitMs - throttledMs);
    }

    public boolean tripsUsualAlert() {
        return throttledPeriods > USUAL_ALERT_SHARE * periods;
    }

    /** A target that is mostly idle has work only while it runs or is frozen. A parent's freezes are not counted. */
    private boolean boundsShowStalls() {
        double stalledMs = frozenLowMs - maxDelayMs * throttledPeriods;
        return stalledMs > 0
                && (frozenLowMs >= P99_SHARE * windowMs
                        || (throttledPeriods > 0 && stalledMs >= P99_SHARE * (usageMs + frozenHighMs)));
    }

    private boolean isContended() {
        Double waited = cpuWaitMs();
        return waited != null
                && waited >= CONTENDED_SHARE_OF_TIME * windowMs
                && waited >= CONTENDED_SHARE_OF_USAGE * usageMs;
    }
}

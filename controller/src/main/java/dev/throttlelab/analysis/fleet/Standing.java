package dev.throttlelab.analysis.fleet;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.demand.Harm;
import dev.throttlelab.diagnostic.Worded;
import dev.throttlelab.store.result.WatchVerdict;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * How one watched target stands: a row of the ranking.
 *
 * @param cpus its own limit
 * @param gone whether it had stopped by the end, so that its limit reserves nothing
 * @param harm null if it could not be read
 * @param frozenMs null without a quota, or if no fine sample shows it
 */
public record Standing(
        String name,
        String workload,
        @Nullable Double cpus,
        boolean gone,
        @Nullable Harm harm,
        @Nullable Double frozenMs,
        @Nullable Double longestFreezeMs,
        boolean heldByParent,
        Advice advice) {
    /** The most harmed first. Among those that are not throttled, the fullest limit comes first. */
    public static final Comparator<Standing> RANK = Comparator.comparing(Standing::verdict)
            .thenComparingDouble(standing -> -standing.severity())
            .thenComparing(Standing::name);

    /** What delays a target that is harmed or contended. */
    public enum Cause implements Worded {
        OWN_LIMIT,
        PARENT_LIMIT,
        CPU_WAIT
    }

    /** Why no limit is named. */
    public enum Withheld implements Worded {
        SATURATED,
        HELD_BY_PARENT,
        CONTENDED,
        TOO_LITTLE_WORK,
        CHILDREN,
        COARSE
    }

    /**
     * The limit to set, or why there is none. Both are null until a watch has ended.
     *
     * @param atLeast whether freezes hid its bursts, so that it may need more still
     */
    public record Advice(
            @Nullable Double cpus,
            boolean atLeast,
            @Nullable Withheld withheld) {
        public static final Advice NONE = new Advice(null, false, null);

        public static Advice none(Withheld reason) {
            return new Advice(null, false, reason);
        }
    }

    public static Standing unread(String name, String workload, @Nullable Double cpus) {
        return new Standing(name, workload, cpus, false, null, null, null, false, Advice.NONE);
    }

    public WatchVerdict verdict() {
        return harm == null ? WatchVerdict.UNKNOWN : harm.verdict();
    }

    public @Nullable Cause cause() {
        return switch (verdict()) {
            case HARMFUL -> heldByParent ? Cause.PARENT_LIMIT : Cause.OWN_LIMIT;
            case CONTENDED -> Cause.CPU_WAIT;
            default -> null;
        };
    }

    public boolean wasRead() {
        return harm != null && harm.windowMs() > 0;
    }

    public boolean tripsUsualAlert() {
        return harm != null && harm.tripsUsualAlert();
    }

    /** Whether no quota harms it, even if a neighbour does. */
    public boolean quotaIsHarmless() {
        return harm != null && harm.ofQuota().compareTo(WatchVerdict.HARMLESS) >= 0;
    }

    public @Nullable Double meanCpus() {
        return harm == null ? null : shareOfTime(harm.usageMs());
    }

    /** The kernel's figure; null without a limit of its own. */
    public @Nullable Double throttledShare() {
        return harm == null || cpus == null ? null : (double) harm.throttledPeriods() / Math.max(1, harm.periods());
    }

    public @Nullable Double frozenShare() {
        return shareOfTime(frozenMs);
    }

    public @Nullable Double stalledShare() {
        return harm == null ? null : harm.stalledShare();
    }

    /** Summed over its threads. */
    public @Nullable Double cpuWaitMs() {
        Double waited = harm == null ? null : harm.cpuWaitMs();
        return waited == null ? null : NumberFormats.tidy(waited);
    }

    private @Nullable Double shareOfTime(@Nullable Double ms) {
        return ms == null || harm == null || harm.windowMs() <= 0 ? null : NumberFormats.tidy(ms / harm.windowMs());
    }

    private double severity() {
        if (harm == null) {
            return 0;
        }
        return switch (verdict()) {
            case HARMFUL ->
                harm.neverCatchesUp()
                        ? 1 + requireNonNullElse(stalledShare(), 0.0)
                        : requireNonNullElse(stalledShare(), harm.frozenLowMs() / harm.windowMs());
            case CONTENDED -> requireNonNullElse(cpuWaitMs(), 0.0) / Math.max(1, harm.usageMs());
            case UNKNOWN, HARMLESS -> requireNonNullElse(throttledShare(), 0.0);
            case NOT_THROTTLED -> cpus == null ? 0 : requireNonNullElse(meanCpus(), 0.0) / cpus;
        };
    }
}

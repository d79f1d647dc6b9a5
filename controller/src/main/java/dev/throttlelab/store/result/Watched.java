package dev.throttlelab.store.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.api.cgroup.TargetLabels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a watch found, beyond the counters that any trial has.
 *
 * @param sampleIntervalMs the mean time between the samples that showed any use
 * @param coarse whether too much of what happened lies between samples that are too far apart to show a freeze
 * @param saturated whether it used nearly all of its quota, so that its demand is unknown
 * @param frozenLowMs with {@code frozenHighMs}, bounds on the frozen time; null without a quota
 * @param stalledShare of the time in which the target had work, the part in freezes longer than {@code maxDelayMs};
 *     null without a quota, or if the samples are coarse
 * @param periodCpus null if the samples are coarse
 * @param smallestCpus the smallest limit whose delay stays within {@code maxDelayMs}; null if the samples do not show
 *     the demand
 * @param recommendedCpus that limit with its margin
 * @param heldByParent whether an ancestor's quota held it back, which no limit of its own can mend
 * @param parentCpus the tightest quota on an ancestor
 * @param throttledChildren the most throttled first
 * @param requests how many logged requests fell in the watch; null without a log
 * @param loggedUsageShare the share of the CPU time that was used while the log has requests; null if nearly all
 * @param tailFrozenLow with {@code tailFrozenHigh}, bounds on the frozen share of the slowest 1%, for a log of whole seconds
 * @param costCpus what the watch itself used while it sampled; null for a recording
 * @param target null for a recording, and for a watch that a release without it stored
 */
public record Watched(
        double seconds,
        double meanCpus,
        double sampleIntervalMs,
        boolean coarse,
        boolean saturated,
        @Nullable Double frozenLowMs,
        @Nullable Double frozenHighMs,
        @Nullable Double stalledShare,
        List<Freeze> longestFreezes,
        @Nullable PeriodCpus periodCpus,
        List<WhatIf> whatIf,
        double maxDelayMs,
        @Nullable Double smallestCpus,
        @Nullable Double recommendedCpus,
        boolean tooLittleWork,
        boolean heldByParent,
        @Nullable Double parentCpus,
        List<Child> throttledChildren,
        @Nullable Long requests,
        @Nullable Double loggedUsageShare,
        @Nullable Double tailFrozenLow,
        @Nullable Double tailFrozenHigh,
        @Nullable Double costCpus,
        @Nullable Target target) {
    /**
     * Which target of a live watch this is, and what the survey saw of it. Figures are of the time under its last limit.
     *
     * @param unreadable why it could not be read at the end
     * @param holdsOthers whether it is a cgroup with other targets of the watch beneath it
     * @param peakCpus the use in its busiest second
     * @param waitMs how long its threads waited for a CPU, while the same threads ran for {@code ranMs}; null if unread
     * @param sampledSeconds the time that fine samples cover
     * @param longFreezes how many freezes in those were longer than {@code maxDelayMs}
     * @param samples their file in the run's folder
     */
    public record Target(
            String name,
            TargetLabels labels,
            @Nullable String unreadable,
            boolean gone,
            boolean holdsOthers,
            int restarts,
            int resizes,
            double peakCpus,
            @Nullable Double waitMs,
            @Nullable Double ranMs,
            double sampledSeconds,
            long longFreezes,
            @Nullable String samples) {}

    /** A group beneath the watched one that its own quota throttled. Its path starts at the watched group. */
    public record Child(String path, double cpus, double throttledShare) {}

    /** A time in which nothing ran, from the watch's start. */
    public record Freeze(double atSeconds, double ms) {}

    /** Percentiles of the use in each period, in CPUs. */
    public record PeriodCpus(double p50, double p90, double p99, double max) {}

    /**
     * What the model expects of the recorded demand under one limit. Each figure has a range, for the machine's drift and
     * the luck of arrivals. That is open if only its high end is null, and was not stored if both are.
     *
     * @param delayP99Ms the delay that the limit adds, which 99% of the CPU time's work stays within; null if the limit is
     *     too small to keep up
     * @param atLeast whether the samples hide some of the bursts, so that the real figures may be worse
     */
    public record WhatIf(
            double cpus,
            double throttledShare,
            @Nullable Double throttledShareLow,
            @Nullable Double throttledShareHigh,
            double frozenMs,
            @Nullable Double frozenLowMs,
            @Nullable Double frozenHighMs,
            @JsonProperty("delay_p99_ms") @Nullable Double delayP99Ms,
            @JsonProperty("delay_p99_low_ms") @Nullable Double delayP99LowMs,
            @JsonProperty("delay_p99_high_ms") @Nullable Double delayP99HighMs,
            boolean atLeast) {
        /** For a time that is longer by this factor. */
        public WhatIf lasting(double factor) {
            return new WhatIf(
                    cpus,
                    throttledShare,
                    throttledShareLow,
                    throttledShareHigh,
                    times(frozenMs, factor),
                    frozenLowMs == null ? null : times(frozenLowMs, factor),
                    frozenHighMs == null ? null : times(frozenHighMs, factor),
                    delayP99Ms,
                    delayP99LowMs,
                    delayP99HighMs,
                    atLeast);
        }

        /** To the microsecond. */
        private static double times(double millis, double factor) {
            return Math.round(1000 * millis * factor) / 1000.0;
        }
    }
}

package dev.throttlelab.analysis.cell;

import org.jspecify.annotations.Nullable;

/**
 * One stage's figures over a cell's valid trials: the requests that fell due in it, and the counters while it lasted.
 *
 * @param stage counted from 1
 * @param startMs from the window's opening
 * @param latencyMs null if no request was due
 */
public record StageSummary(
        int stage,
        double startMs,
        double durationMs,
        Requests requests,
        Rate rate,
        CellSummary.@Nullable Latency latencyMs,
        @Nullable Cpu cpu) {

    public record Requests(long scheduled, long ok) {}

    /** Requests per second: as planned at the stage's start and end, and as they fell due. */
    public record Rate(double from, double to, double offered) {}

    /** Sums over all replicas, except for {@code usedCpus}, which is the mean use of one. */
    public record Cpu(
            double usageMs,
            double usedCpus,
            @Nullable Double quotaUsed,
            @Nullable Long nrPeriods,
            @Nullable Long nrThrottled,
            @Nullable Double throttledShare,
            @Nullable Double frozenMs) {}
}

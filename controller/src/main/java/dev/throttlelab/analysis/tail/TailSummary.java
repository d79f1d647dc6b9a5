package dev.throttlelab.analysis.tail;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * What the target was doing while the slowest 1% of requests were open. The first four shares sum to 1. The frozen share is null
 * without a quota; the others are null where they were not measured.
 *
 * @param driverStallShare how much of their time the driver's stalls account for. It overlaps the four shares
 * @param stealShare the same for the hypervisor's pauses of the target's CPUs
 * @param service in a stack, the one that the cause is about, if there is one
 * @param p99WithoutLimitMs the estimate that the cause rests on; null where there is none
 * @param request the name that most of those requests have, if there are several names and one stands out
 */
public record TailSummary(
        @Nullable Double frozenShare,
        @Nullable Double cpuWaitShare,
        @Nullable Double runningShare,
        @Nullable Double idleShare,
        @Nullable Double driverStallShare,
        @Nullable Double stealShare,
        TailCause cause,
        @Nullable String service,
        @JsonProperty("p99_without_limit_ms") @Nullable Double p99WithoutLimitMs,
        @Nullable String request) {
    public static final TailSummary UNKNOWN =
            new TailSummary(null, null, null, null, null, null, TailCause.UNKNOWN, null, null, null);

    TailSummary causedBy(TailCause other, @Nullable String about, @Nullable Double withoutLimitMs) {
        return new TailSummary(
                frozenShare,
                cpuWaitShare,
                runningShare,
                idleShare,
                driverStallShare,
                stealShare,
                other,
                about,
                withoutLimitMs,
                request);
    }
}

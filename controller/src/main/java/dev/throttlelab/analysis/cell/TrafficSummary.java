package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.stage.SpikeRecovery;
import dev.throttlelab.analysis.stage.ThrottlingOnset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a load that is not steady asked of the target. CPUs are those of one replica, and null without counters.
 *
 * @param peakRate the highest rate of any stage, or without stages the most requests that fell due in one second
 * @param meanCpus the use in the window
 * @param neededCpus the same, counting the work that was left when the window closed
 * @param busiestSecondCpus the highest of any trial and replica
 * @param busiestSecondThrottled whether the quota held the use in that second down
 * @param onset null without stages, or without a quota whose periods are counted
 */
public record TrafficSummary(
        double peakRate,
        @Nullable Double meanCpus,
        @Nullable Double neededCpus,
        @Nullable Double busiestSecondCpus,
        boolean busiestSecondThrottled,
        @Nullable ThrottlingOnset onset,
        List<SpikeRecovery> recoveries) {}

package dev.throttlelab.search;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CpuSummarizer;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.stats.ShareInterval;
import dev.throttlelab.stats.TimeBlocks;
import dev.throttlelab.store.result.Measurement;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A goal as a bound on a share, which gives every kind of goal one scale: {@code p99 < 50ms} allows 1% of requests to take
 * longer than 50 ms.
 *
 * @param beyond the requests or periods that count against the goal
 */
record GoalCount(Goal goal, long beyond, long all) {
    /** Stands for a share of zero, which has no logarithm. */
    private static final double LEAST_SHARE = 1e-4;

    static GoalCount of(Goal goal, List<Measurement> measured) {
        CellSummary.Cpu cpu = goal.metric() == Goal.Metric.THROTTLED ? CpuSummarizer.total(measured) : null;
        if (cpu != null) {
            return new GoalCount(
                    goal, requireNonNullElse(cpu.nrThrottled(), 0L), requireNonNullElse(cpu.nrPeriods(), 0L));
        }
        Latencies own = TrialLatencies.boundedBy(goal, measured);
        long beyond = switch (goal.metric()) {
            case LATENCY -> own.successes().countAbove(Math.round(goal.bound() * 1000)) + own.unsuccessful();
            case ERRORS -> own.count() - own.okCount();
            case THROTTLED, CPU_PER_REQUEST, STARTUP -> 0;
        };
        return new GoalCount(goal, beyond, own.count());
    }

    /** The share that a goal allows. */
    static double allowed(Goal goal) {
        return Math.max(
                LEAST_SHARE,
                goal.metric() == Goal.Metric.LATENCY ? 1 - goal.percentile() / 100 : Math.min(0.9, goal.bound()));
    }

    /**
     * The headroom at which the goal is just met, as a multiple of the headroom that this was measured at. In a queue, the
     * logarithm of the share that waits longer than a given time is about proportional to the spare capacity.
     */
    double headroomFactor() {
        return Math.log(allowed(goal)) / Math.log(Math.min(0.95, (beyond + 0.5) / (all + 1)));
    }

    /**
     * Whether the share's 95% interval over these starts meets the goal. A share of zero cannot be bettered.
     *
     * @param together how many of those counted are worth one independent draw, at the least
     */
    static boolean holds(List<GoalCount> starts, double together) {
        long[] parts = starts.stream().mapToLong(GoalCount::beyond).toArray();
        long[] wholes = starts.stream().mapToLong(GoalCount::all).toArray();
        double all = (double) LongStream.of(wholes).sum();
        double share = (double) LongStream.of(parts).sum() / all;
        if (all == 0 || share == 0 || share == 1) {
            return share != 1;
        }
        double between = TimeBlocks.shareVariance(parts, wholes) / (share * (1 - share) / all);
        double effective = all / PercentileIntervals.withStarts(together, between, starts.size());
        return starts.get(0).goal.allows(ShareInterval.of(share, effective).high());
    }
}

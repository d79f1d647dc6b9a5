package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.timeline.CounterSample;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The CPU time used in each period. Periods follow a grid, which moves to wherever the kernel is seen to count one. */
final class PeriodUse {
    private final Histogram micros = Histograms.empty();
    private final long periodNanos;
    private long boundary;
    private long usageAtBoundary;

    PeriodUse(long periodNanos) {
        this.periodNanos = periodNanos;
        this.boundary = periodNanos;
    }

    void add(CounterSample before, CounterSample sample) {
        if (sample.periods() > before.periods() && boundary > sample.nanos()) {
            // The refill came before the grid expected it. Just after a grid line, it ends the same period as that.
            boolean counted = boundary - sample.nanos() > periodNanos / 2;
            boundary = (before.nanos() + sample.nanos()) / 2 + (counted ? periodNanos : 0);
        }
        for (; boundary <= sample.nanos(); boundary += periodNanos) {
            long usage = before.towards(sample, boundary).usageNanos();
            micros.recordValue((usage - usageAtBoundary) / 1000);
            usageAtBoundary = usage;
        }
    }

    /** How many periods had any use. */
    long busyPeriods() {
        return micros.getTotalCount() - micros.getCountAtValue(0);
    }

    Watched.@Nullable PeriodCpus percentiles() {
        return micros.getTotalCount() == 0 ? null : new Watched.PeriodCpus(cpus(50), cpus(90), cpus(99), cpus(100));
    }

    private double cpus(double percentile) {
        return Math.round(micros.getValueAtPercentile(percentile) * 1e6 / periodNanos) / 1000.0;
    }
}

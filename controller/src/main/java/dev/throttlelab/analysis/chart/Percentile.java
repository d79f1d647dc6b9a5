package dev.throttlelab.analysis.chart;

import dev.throttlelab.stats.Latencies;

/** A percentile's latency, which is only a lower bound where it lands on a request that did not succeed. */
public record Percentile(double millis, boolean lowerBound) {
    static Percentile of(Latencies latencies, double percentile) {
        return new Percentile(latencies.percentileMs(percentile), latencies.isLowerBound(percentile));
    }
}

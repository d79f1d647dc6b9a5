package dev.throttlelab.analysis.chart;

import dev.throttlelab.agent.wire.Histograms;
import dev.throttlelab.analysis.Latencies;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** A percentile's latency, which is only a lower bound where it lands on a request that did not succeed. */
public record Percentile(double millis, boolean lowerBound) {
    static Percentile of(Latencies latencies, double percentile) {
        return new Percentile(latencies.percentileMs(percentile), latencies.isLowerBound(percentile));
    }

    /** Of all these requests together; null when there are none. */
    static @Nullable Percentile of(List<Latencies> parts, double percentile) {
        long count = parts.stream().mapToLong(Latencies::count).sum();
        if (count == 0) {
            return null;
        }
        if (parts.size() == 1) {
            return of(parts.get(0), percentile);
        }
        Histogram merged = Histograms.empty();
        parts.forEach(part -> merged.add(part.histogram()));
        long ok = parts.stream().mapToLong(part -> part.successes().count()).sum();
        long rank = Latencies.rankOf(percentile, count);
        // Half a rank lower, so that the histogram's own rounding up lands on this rank.
        return new Percentile(merged.getValueAtPercentile(100 * (rank - 0.5) / count) / 1000.0, rank > ok);
    }
}

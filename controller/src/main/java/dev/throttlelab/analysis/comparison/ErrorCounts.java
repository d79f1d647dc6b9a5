package dev.throttlelab.analysis.comparison;

import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.TimeBlocks;
import java.util.List;

/** The requests of one side that did not succeed, by start and then by span of time. */
record ErrorCounts(List<List<Latencies>> starts) {
    long requests() {
        return Aggregates.sumOf(spans(), Latencies::count);
    }

    double share() {
        return (double) Aggregates.sumOf(spans(), Latencies::unsuccessful) / Math.max(1, requests());
    }

    /** The variance of the share if requests are independent, with {@code added} more of each outcome. */
    double binomialVariance(int added) {
        double requests = requests() + 2.0 * added;
        double share = (share() * requests() + added) / requests;
        return share * (1 - share) / requests;
    }

    double clusteredVariance() {
        return TimeBlocks.clusteredVariance(starts, Latencies::unsuccessful, Latencies::count);
    }

    private List<Latencies> spans() {
        return starts.stream().flatMap(List::stream).toList();
    }
}

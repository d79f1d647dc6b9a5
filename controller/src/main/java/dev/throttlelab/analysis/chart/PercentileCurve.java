package dev.throttlelab.analysis.chart;

import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.List;

/** A cell's latency by percentile, as far into the tail as its requests reach. */
public record PercentileCurve(List<Point> points) {
    private static final int STEPS_PER_NINE = 12;

    /** One percentile, from 0 to below 100. */
    public record Point(double percentile, Percentile latency) {
        public double nines() {
            return PercentileCurve.nines(percentile);
        }
    }

    /** The position on a logarithmic percentile axis: 1 for p90, 2 for p99, 3 for p99.9. */
    public static double nines(double percentile) {
        return Math.log10(100 / (100 - percentile));
    }

    /** From the merged histograms of the valid trials. It ends at the slowest request, and is empty without any. */
    public static PercentileCurve of(List<Trial> trials) {
        Latencies latencies = TrialLatencies.of(trials);
        long count = latencies.count();
        List<Point> points = new ArrayList<>();
        if (count > 0) {
            for (int step = 0; step < STEPS_PER_NINE * Math.log10((double) count); step++) {
                double percentile = 100 - 100 / Math.pow(10, (double) step / STEPS_PER_NINE);
                points.add(new Point(percentile, Percentile.of(latencies, percentile)));
            }
            points.add(new Point(100 - 100.0 / count, Percentile.of(latencies, 100)));
        }
        return new PercentileCurve(List.copyOf(points));
    }
}

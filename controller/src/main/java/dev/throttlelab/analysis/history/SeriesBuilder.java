package dev.throttlelab.analysis.history;

import dev.throttlelab.analysis.comparison.Change;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.stats.ChangePoints;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/** Finds the shifts in one figure of one cell, and whether one for the worse still stands. */
final class SeriesBuilder {
    /** A change in the error rate of fewer failures per run than this is not told from luck. */
    private static final double MIN_FAILURES = 2.5;

    private final Reading first;
    private final List<History.Point> points = new ArrayList<>();
    private long requests;

    SeriesBuilder(Reading first) {
        this.first = first;
    }

    void add(int run, Reading reading) {
        points.add(new History.Point(run, reading.value(), reading.doubt()));
        requests += reading.requests();
    }

    List<History.Point> trusted() {
        return points.stream().filter(point -> point.doubt() == null).toList();
    }

    /** Takes the index of the latest accepted run of the plan, or -1. */
    History.Series build(double threshold, double chance, int accepted) {
        List<History.Shift> shifts = shifts(trusted(), threshold, chance);
        // A drift that began before the accepted run may have gone on since.
        List<History.Shift> since = accepted < 0
                ? List.of()
                : shifts(
                        trusted().stream()
                                .filter(point -> point.run() >= accepted)
                                .toList(),
                        threshold,
                        chance);
        boolean worse = endsWorse(
                        shifts.stream().filter(shift -> shift.run() > accepted).toList(), threshold)
                || endsWorse(since, threshold);
        return new History.Series(first.figure(), first.request(), List.copyOf(points), shifts, worse);
    }

    private boolean endsWorse(List<History.Shift> shifts, double threshold) {
        double offset = offset(threshold);
        return shifts.stream()
                .mapToDouble(shift -> (shifts.get(shifts.size() - 1).after() + offset) / (shift.before() + offset))
                .anyMatch(ratio -> (first.higherIsBetter() ? 1 / ratio : ratio) > 1 + threshold);
    }

    private List<History.Shift> shifts(List<History.Point> among, double threshold, double chance) {
        double[] values = among.stream().mapToDouble(History.Point::value).toArray();
        return ChangePoints.in(values, offset(threshold), threshold, chance).stream()
                .map(shift -> new History.Shift(
                        among.get(shift.index()).run(),
                        NumberFormats.tidy(shift.before()),
                        NumberFormats.tidy(shift.after()),
                        shift.drift()))
                .toList();
    }

    /** Makes every value positive. For an error rate, it also sets the least rise from 0 that passes the threshold. */
    private double offset(double threshold) {
        if (first.figure().equals(Comparison.ERROR_RATE)) {
            double least = Math.max(Change.ErrorRate.LEAST, MIN_FAILURES * points.size() / Math.max(1, requests));
            return least / Math.max(threshold, Change.ErrorRate.LEAST);
        }
        DoubleSummaryStatistics range =
                points.stream().mapToDouble(History.Point::value).summaryStatistics();
        return range.getMin() > 0 ? 0 : range.getMax() - 2 * range.getMin();
    }
}

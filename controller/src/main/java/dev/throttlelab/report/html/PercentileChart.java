package dev.throttlelab.report.html;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.PercentileCurve;
import dev.throttlelab.report.html.Drawing.Axis;
import dev.throttlelab.report.html.Drawing.Draw;
import dev.throttlelab.report.html.Drawing.Plot;
import dev.throttlelab.report.html.Drawing.Point;
import dev.throttlelab.report.html.Drawing.Scale;
import dev.throttlelab.report.html.Drawing.Series;
import dev.throttlelab.report.html.Drawing.Tick;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.DoubleStream;

/** Every cell's latency by percentile, on an axis that gives each further nine the same room. */
final class PercentileChart {
    private static final List<Tick> TICKS = DoubleStream.of(0, 50, 90, 99, 99.9, 99.99, 99.999, 99.9999)
            .mapToObj(percentile -> new Tick(PercentileCurve.nines(percentile), "p" + NumberFormats.plain(percentile)))
            .toList();

    private PercentileChart() {}

    static Optional<HtmlBlock> of(RunView run) {
        List<Series> series = new ArrayList<>();
        for (CellSummary cell : run.cells()) {
            List<Point> points = PercentileCurve.of(run.trials(cell)).points().stream()
                    .map(PercentileChart::point)
                    .toList();
            if (!points.isEmpty()) {
                series.add(new Series(RunView.signedId(cell), Draw.LINE, points));
            }
        }
        if (series.isEmpty()) {
            return Optional.empty();
        }
        Plot plot = new Plot(
                new Axis("percentile", "", Scale.TIGHT, TICKS),
                new Axis("latency (ms)", "ms", Scale.AUTO),
                series,
                List.of(),
                Plot.HIGH);
        return Optional.of(new HtmlBlock.Section(
                "percentiles",
                "Latency by percentile",
                List.of(
                        new Chart(run.caption("Each step to the right is ten times rarer"), plot),
                        new HtmlBlock.Prose(
                                HtmlBlock.Voice.ASIDE,
                                series.size() > 1
                                        ? List.of("Press a cell's name in the key to pick it out or fade it.")
                                        : List.of()))));
    }

    private static Point point(PercentileCurve.Point point) {
        int decimals = Math.max(0, (int) Math.ceil(point.nines()) - 1);
        return Point.latency(
                        point.nines(), point.latency().millis(), point.latency().lowerBound())
                .noted(String.format(Locale.ROOT, "p%." + decimals + "f", point.percentile()));
    }
}

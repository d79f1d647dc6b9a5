package dev.throttlelab.report.section;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.PercentileCurve;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Marks;
import dev.throttlelab.report.document.Drawing.Plot;
import dev.throttlelab.report.document.Drawing.Point;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.report.document.Drawing.Series;
import dev.throttlelab.report.document.Drawing.Tick;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** Every cell's latency by percentile, on an axis that gives each further nine the same width. */
final class PercentileChart {
    private static final List<Tick> TICKS = DoubleStream.of(0, 50, 90, 99, 99.9, 99.99, 99.999, 99.9999)
            .mapToObj(percentile -> new Tick(PercentileCurve.nines(percentile), "p" + NumberFormats.plain(percentile)))
            .toList();

    private PercentileChart() {}

    static void write(RunView run, Content out) {
        List<Series> series = new ArrayList<>();
        for (CellSummary cell : run.cells()) {
            List<Point> points = PercentileCurve.of(run.trials(cell)).points().stream()
                    .map(PercentileChart::point)
                    .toList();
            if (!points.isEmpty()) {
                series.add(new Series(RunView.markedId(cell), Marks.LINE, points));
            }
        }
        Axis x = new Axis("percentile", "", Scale.TIGHT, TICKS);
        Plot plot = new Plot(x, new Axis("latency (ms)", "ms", Scale.AUTO), series, List.of(), "", Plot.TALL);
        if (!series.isEmpty()) {
            out.section("percentiles", "Latency by percentile")
                    .chart(run.caption("Each step to the right is ten times rarer"), plot)
                    .say(Tone.NOTE, series.size() > 1 ? List.of("Click a name to highlight or fade it.") : List.of());
        }
    }

    private static Point point(PercentileCurve.Point point) {
        int decimals = Math.max(0, (int) Math.ceil(point.nines()) - 1);
        return Point.latency(
                        point.nines(), point.latency().millis(), point.latency().lowerBound())
                .withNote(String.format(Locale.ROOT, "p%." + decimals + "f", point.percentile()));
    }
}

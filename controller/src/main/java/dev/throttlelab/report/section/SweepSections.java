package dev.throttlelab.report.section;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.SweptAxis;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Direction;
import dev.throttlelab.report.document.Drawing.Marks;
import dev.throttlelab.report.document.Drawing.Plot;
import dev.throttlelab.report.document.Drawing.Point;
import dev.throttlelab.report.document.Drawing.Row;
import dev.throttlelab.report.document.Drawing.Rows;
import dev.throttlelab.report.document.Drawing.Rule;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.report.document.Drawing.Series;
import dev.throttlelab.report.document.Drawing.Tick;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;

/** Charts of p99 and throttling, or of a lab's headline figure, along the axes that vary. */
record SweepSections(RunView run, List<SweptAxis> axes, Content out) {

    static void write(RunView run, Content out) {
        SweepSections sweep = new SweepSections(run, SweptAxis.of(run.summary()), out);
        if (!run.isSearch() && run.latencies().findAny().isPresent()) {
            sweep.latency();
        }
        if (run.cells().size() > 1) {
            run.labs().stream().map(LabResult::headline).distinct().forEach(sweep::lab);
        }
    }

    private void latency() {
        List<Rule> latencyGoals = new ArrayList<>();
        List<Rule> throttledGoals = new ArrayList<>();
        for (Goal goal : run.goals()) {
            if (goal.metric() == Goal.Metric.LATENCY && goal.percentile() == 99 && goal.request() == null) {
                latencyGoals.add(new Rule(Direction.HORIZONTAL, goal.bound(), "goal: " + goal.text()));
            } else if (goal.metric() == Goal.Metric.THROTTLED && goal.request() == null) {
                throttledGoals.add(new Rule(Direction.HORIZONTAL, 100 * goal.bound(), "goal: " + goal.text()));
            }
        }
        Content section = section("sweep", CellMetric.P99);
        Content charts = section.columns();
        boolean intervals = run.latencies().anyMatch(latency -> latency.p99Low() != null || latency.p99High() != null);
        chart(charts, "p99 latency" + (intervals ? ", with its 95% interval" : ""), CellMetric.P99, latencyGoals);
        chart(charts, "Share of periods throttled", CellMetric.THROTTLED, throttledGoals);
        if (run.latencies().anyMatch(latency -> latency.p99Low() != null && latency.p99High() == null)) {
            section.say(Tone.NOTE, "A dotted arrow is an interval with no upper end, which a longer run would give.");
        }
        long missing = run.cells().size() - run.latencies().count();
        if (missing > 0) {
            section.say(Tone.NOTE, "Not drawn: " + NumberFormats.count(missing, "cell") + " without a latency.");
        }
    }

    private void lab(String headline) {
        CellMetric metric = CellMetric.lab(headline);
        boolean higher = run.labs().stream().anyMatch(lab -> lab.headline().equals(headline) && lab.higherIsBetter());
        Content section = section("lab-" + headline, metric);
        chart(section, headline + (higher ? ", higher is better" : ", lower is better"), metric, List.of());
        String said = String.join("\n", run.summary().findings());
        for (CellSummary cell : run.cells()) {
            LabResult lab = cell.labDetail();
            if (lab != null && lab.headline().equals(headline) && !said.contains(lab.finding())) {
                section.say(Tone.PLAIN, RunView.markedId(cell) + ": " + lab.finding());
            }
        }
    }

    /** Opens a section about a metric. Its heat maps follow it if the run has two axes. */
    private Content section(String id, CellMetric metric) {
        String heading = metric.name()
                + (axes.isEmpty() ? " by cell" : " against " + axes.get(0).name());
        Content section = out.section(id, heading);
        if (axes.size() > 1) {
            Content maps = out.section(
                    id + "-heat-map", heading + " and " + axes.get(1).name());
            Heatmaps.write(run, metric, axes.get(0), axes.get(1), maps);
        }
        return section;
    }

    private void chart(Content into, String caption, CellMetric metric, List<Rule> rules) {
        if (!metric.of(run.cells()).isEmpty()) {
            into.chart(run.caption(caption), axes.isEmpty() ? rows(metric, rules) : plot(axes.get(0), metric, rules));
        }
    }

    private Rows rows(CellMetric metric, List<Rule> rules) {
        List<Row> rows = metric.of(run.cells()).stream()
                .map(each -> new Row(
                        each.cell().id(), each.value(), each.text(metric.unit()), each.interval(), each.expected()))
                .toList();
        return new Rows(metric.axis(), rows, rules, metric.expected(), List.of());
    }

    private Plot plot(SweptAxis axis, CellMetric metric, List<Rule> rules) {
        List<Series> series = new ArrayList<>();
        SweptAxis.groups(run.summary(), axis).forEach((others, cells) -> {
            List<Point> points = new ArrayList<>();
            for (SweptAxis.Level level : axis.levels()) {
                Point gap = new Point(level.position(), null);
                if (level.unlimited()) {
                    // "No limit" is not a point on the scale, so no line leads to it.
                    points.add(gap);
                }
                cells.stream()
                        .filter(cell -> axis.matches(level, cell))
                        .forEach(cell -> points.add(
                                metric.of(cell).map(value -> value.at(gap.x())).orElse(gap)));
            }
            series.add(new Series(others.isEmpty() ? metric.name() : others, Marks.BOTH, points));
        });
        List<Tick> ticks = axis.levels().stream()
                .map(level -> new Tick(level.position(), level.label()))
                .toList();
        Axis x = new Axis(axis.name(), "", axis.logarithmic() ? Scale.LOG : Scale.TIGHT, ticks);
        return new Plot(x, metric.axis(), series, rules, metric.expected(), Plot.TALL);
    }
}

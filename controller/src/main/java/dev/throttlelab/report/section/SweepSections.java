package dev.throttlelab.report.section;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.GoalResult;
import dev.throttlelab.analysis.chart.SweptAxis;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Chart;
import dev.throttlelab.report.document.Block.Columns;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Block.Sentences;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Drawing;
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
import java.util.Objects;

/** Charts of p99 and throttling, or of a lab's headline figure, along the axes that vary. */
final class SweepSections {
    private final RunView run;
    private final List<SweptAxis> axes;
    private final List<Block> sections = new ArrayList<>();

    private SweepSections(RunView run) {
        this.run = run;
        this.axes = SweptAxis.of(run.summary());
    }

    static List<Block> of(RunView run) {
        SweepSections sweep = new SweepSections(run);
        if (!run.isSearch() && !CellMetric.P99.of(run.cells()).isEmpty()) {
            sweep.latency();
        }
        if (run.cells().size() > 1) {
            run.labs().stream().map(LabResult::headline).distinct().forEach(sweep::lab);
        }
        return sweep.sections;
    }

    private void latency() {
        List<Rule> latencyGoals = new ArrayList<>();
        List<Rule> throttledGoals = new ArrayList<>();
        run.cells().stream()
                .flatMap(cell -> cell.goals().stream())
                .map(GoalResult::goal)
                .distinct()
                .map(GoalParser::parse)
                .forEach(goal -> {
                    if (goal.metric() == Goal.Metric.LATENCY && goal.percentile() == 99) {
                        latencyGoals.add(new Rule(Direction.HORIZONTAL, goal.bound(), "goal: " + goal.text()));
                    } else if (goal.metric() == Goal.Metric.THROTTLED) {
                        throttledGoals.add(new Rule(Direction.HORIZONTAL, 100 * goal.bound(), "goal: " + goal.text()));
                    }
                });
        List<CellMetric.Value> values = CellMetric.P99.of(run.cells());
        List<Drawing.Interval> intervals = values.stream()
                .map(CellMetric.Value::interval)
                .filter(Objects::nonNull)
                .toList();
        String caption = intervals.isEmpty() ? "p99 latency" : "p99 latency, with its 95% interval";
        List<Block> charts = new ArrayList<>(List.of(chart(caption, CellMetric.P99, latencyGoals)));
        if (!CellMetric.THROTTLED.of(run.cells()).isEmpty()) {
            charts.add(chart("Share of periods throttled", CellMetric.THROTTLED, throttledGoals));
        }
        List<String> notes = new ArrayList<>();
        if (intervals.stream().anyMatch(interval -> interval.high() == null)) {
            notes.add("A dotted arrow is an interval with no upper end, which a longer run would give.");
        }
        int missing = run.cells().size() - values.size();
        if (missing > 0) {
            notes.add("Not drawn: " + NumberFormats.count(missing, "cell") + " without a measured latency.");
        }
        add("sweep", CellMetric.P99, new Columns(charts), new Sentences(Tone.NOTE, notes));
    }

    private void lab(String headline) {
        List<String> sentences = new ArrayList<>();
        String better = "";
        for (CellSummary cell : run.cells()) {
            LabResult lab = cell.labDetail();
            if (lab != null && lab.headline().equals(headline)) {
                better = lab.higherIsBetter() ? ", higher is better" : ", lower is better";
                if (run.summary().findings().stream().noneMatch(finding -> finding.contains(lab.finding()))) {
                    sentences.add(RunView.markedId(cell) + ": " + lab.finding());
                }
            }
        }
        CellMetric metric = CellMetric.lab(headline);
        add(
                "lab-" + sections.size(),
                metric,
                chart(headline + better, metric, List.of()),
                new Sentences(Tone.PLAIN, sentences));
    }

    /** Adds a section about a metric, and its heat maps if the run has two axes. */
    private void add(String id, CellMetric metric, Block... blocks) {
        String heading = metric.name()
                + (axes.isEmpty() ? " by cell" : " against " + axes.get(0).name());
        sections.add(new Section(id, heading, blocks));
        if (axes.size() > 1) {
            List<Block> maps = Heatmaps.of(run, metric, axes.get(0), axes.get(1));
            sections.add(new Section(
                    id + "-heat-map", heading + " and " + axes.get(1).name(), maps));
        }
    }

    private Chart chart(String caption, CellMetric metric, List<Rule> rules) {
        return new Chart(run.caption(caption), axes.isEmpty() ? rows(metric, rules) : plot(axes.get(0), metric, rules));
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
            for (SweptAxis.Stop stop : axis.stops()) {
                Point gap = new Point(stop.position(), null);
                if (stop.unlimited()) {
                    // "No limit" is not a point on the scale, so no line leads to it.
                    points.add(gap);
                }
                cells.stream()
                        .filter(cell -> axis.holds(stop, cell))
                        .forEach(cell -> points.add(
                                metric.of(cell).map(value -> value.at(gap.x())).orElse(gap)));
            }
            series.add(new Series(others.isEmpty() ? metric.name() : others, Marks.BOTH, points));
        });
        List<Tick> ticks = axis.stops().stream()
                .map(stop -> new Tick(stop.position(), stop.label()))
                .toList();
        Axis x = new Axis(axis.name(), "", axis.logarithmic() ? Scale.LOG : Scale.TIGHT, ticks);
        return new Plot(x, metric.axis(), series, rules, metric.expected(), Plot.TALL);
    }
}

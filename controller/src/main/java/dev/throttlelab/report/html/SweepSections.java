package dev.throttlelab.report.html;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.SweptAxis;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.report.html.Drawing.Axis;
import dev.throttlelab.report.html.Drawing.Draw;
import dev.throttlelab.report.html.Drawing.Lie;
import dev.throttlelab.report.html.Drawing.Plot;
import dev.throttlelab.report.html.Drawing.Point;
import dev.throttlelab.report.html.Drawing.Row;
import dev.throttlelab.report.html.Drawing.Rows;
import dev.throttlelab.report.html.Drawing.Rule;
import dev.throttlelab.report.html.Drawing.Scale;
import dev.throttlelab.report.html.Drawing.Series;
import dev.throttlelab.report.html.Drawing.Tick;
import dev.throttlelab.report.html.HtmlBlock.Columns;
import dev.throttlelab.report.html.HtmlBlock.Prose;
import dev.throttlelab.report.html.HtmlBlock.Section;
import dev.throttlelab.report.html.HtmlBlock.Voice;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The sections that set cells side by side: p99 and throttling, or a lab's headline, along the axes that vary. */
final class SweepSections {
    private final RunView run;
    private final List<SweptAxis> axes;

    SweepSections(RunView run) {
        this.run = run;
        this.axes = SweptAxis.of(run.summary());
    }

    List<HtmlBlock> sections() {
        List<HtmlBlock> sections = new ArrayList<>();
        if (CellMetric.P99.readsAny(run.cells())) {
            sections.add(latency());
            heatmaps("heat-map", CellMetric.P99).ifPresent(sections::add);
        }
        List<String> headlines = run.cells().stream()
                .map(CellSummary::labDetail)
                .filter(Objects::nonNull)
                .map(LabResult::headline)
                .distinct()
                .toList();
        for (int i = 0; i < headlines.size(); i++) {
            CellMetric gauge = CellMetric.lab(headlines.get(i));
            if (run.cells().size() > 1) {
                sections.add(lab("lab-" + i, gauge));
            }
            heatmaps("heat-map-" + i, gauge).ifPresent(sections::add);
        }
        return sections;
    }

    private Section latency() {
        List<Rule> latencyGoals = new ArrayList<>();
        List<Rule> throttledGoals = new ArrayList<>();
        for (Goal goal : run.goals()) {
            if (goal.metric() == Goal.Metric.LATENCY && goal.percentile() == 99) {
                latencyGoals.add(new Rule(Lie.LEVEL, goal.bound(), "goal: " + goal.text()));
            } else if (goal.metric() == Goal.Metric.THROTTLED) {
                throttledGoals.add(new Rule(Lie.LEVEL, 100 * goal.bound(), "goal: " + goal.text()));
            }
        }
        List<Drawing.Interval> intervals = run.cells().stream()
                .map(CellMetric.P99::read)
                .map(reading -> reading == null ? null : reading.interval())
                .filter(Objects::nonNull)
                .toList();
        List<HtmlBlock> charts = new ArrayList<>();
        charts.add(chart(
                intervals.isEmpty() ? "p99 latency" : "p99 latency, with its 95% interval",
                CellMetric.P99,
                latencyGoals));
        if (CellMetric.THROTTLED.readsAny(run.cells())) {
            charts.add(chart("Share of periods throttled", CellMetric.THROTTLED, throttledGoals));
        }
        List<String> notes = new ArrayList<>();
        if (intervals.stream().anyMatch(interval -> interval.high() == null)) {
            notes.add("A dotted arrow is an interval with no upper end, which a longer run would give.");
        }
        long missing = run.cells().stream()
                .filter(cell -> CellMetric.P99.read(cell) == null)
                .count();
        if (missing > 0) {
            notes.add("Not drawn: " + NumberFormats.count(missing, "cell") + " without a measured latency.");
        }
        return new Section("sweep", heading("The tail"), List.of(new Columns(charts), new Prose(Voice.ASIDE, notes)));
    }

    private Section lab(String id, CellMetric gauge) {
        List<HtmlBlock> blocks = new ArrayList<>();
        List<String> sentences = new ArrayList<>();
        boolean higherIsBetter = false;
        for (CellSummary cell : run.cells()) {
            LabResult lab = cell.labDetail();
            if (lab != null && lab.headline().equals(gauge.name())) {
                higherIsBetter = lab.higherIsBetter();
                if (run.summary().findings().stream().noneMatch(finding -> finding.contains(lab.finding()))) {
                    sentences.add(RunView.signedId(cell) + ": " + lab.finding());
                }
            }
        }
        blocks.add(
                chart(gauge.name() + (higherIsBetter ? ", higher is better" : ", lower is better"), gauge, List.of()));
        blocks.add(new Prose(Voice.PLAIN, sentences));
        return new Section(id, heading(gauge.name()), blocks);
    }

    private String heading(String subject) {
        return subject
                + (axes.isEmpty() ? ", cell by cell" : " against " + axes.get(0).name());
    }

    private Optional<Section> heatmaps(String id, CellMetric gauge) {
        if (axes.size() < 2) {
            return Optional.empty();
        }
        List<HtmlBlock> blocks = new ArrayList<>(Heatmap.of(run, gauge, axes.get(0), axes.get(1)));
        if (run.cells().stream().flatMap(cell -> cell.goals().stream()).anyMatch(goal -> !goal.met())) {
            blocks.add(new Prose(Voice.ASIDE, "✕ marks a cell that did not meet a goal."));
        }
        return Optional.of(
                new Section(id, heading(gauge.name()) + " and " + axes.get(1).name(), blocks));
    }

    private Chart chart(String caption, CellMetric gauge, List<Rule> rules) {
        return new Chart(run.caption(caption), axes.isEmpty() ? rows(gauge, rules) : plot(axes.get(0), gauge, rules));
    }

    private Rows rows(CellMetric gauge, List<Rule> rules) {
        List<Row> rows = new ArrayList<>();
        for (CellSummary cell : run.cells()) {
            CellMetric.Reading reading = gauge.read(cell);
            if (reading != null) {
                rows.add(new Row(
                        cell.id(),
                        reading.value(),
                        reading.text(gauge.unit()),
                        reading.interval(),
                        reading.expected()));
            }
        }
        return new Rows(gauge.axis(), rows, rules, gauge.expected());
    }

    private Plot plot(SweptAxis axis, CellMetric gauge, List<Rule> rules) {
        List<Series> series = new ArrayList<>();
        SweptAxis.groups(run.summary(), axis).forEach((others, cells) -> {
            List<Point> points = new ArrayList<>();
            for (SweptAxis.Stop stop : axis.stops()) {
                if (stop.unlimited()) {
                    // No limit is not a larger limit, so no line leads to it.
                    points.add(new Point(stop.position(), null));
                }
                cells.stream()
                        .filter(cell -> axis.holds(stop, cell))
                        .forEach(cell -> points.add(point(stop, gauge, cell)));
            }
            series.add(new Series(others.isEmpty() ? gauge.name() : others, Draw.BOTH, points));
        });
        List<Tick> ticks = axis.stops().stream()
                .map(stop -> new Tick(stop.position(), stop.label()))
                .toList();
        Axis x = new Axis(axis.name(), "", axis.logarithmic() ? Scale.LOG : Scale.TIGHT, ticks);
        return new Plot(x, gauge.axis(), series, rules, gauge.expected(), Plot.HIGH);
    }

    private static Point point(SweptAxis.Stop stop, CellMetric gauge, CellSummary cell) {
        CellMetric.Reading reading = gauge.read(cell);
        return reading == null
                ? new Point(stop.position(), null)
                : new Point(
                        stop.position(), reading.value(), reading.interval(), reading.expected(), reading.tag(), null);
    }
}

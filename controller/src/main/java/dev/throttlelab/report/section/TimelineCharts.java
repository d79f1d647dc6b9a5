package dev.throttlelab.report.section;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.StageSummary;
import dev.throttlelab.analysis.chart.Percentile;
import dev.throttlelab.analysis.chart.Timeline;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Direction;
import dev.throttlelab.report.document.Drawing.Marks;
import dev.throttlelab.report.document.Drawing.Plot;
import dev.throttlelab.report.document.Drawing.Point;
import dev.throttlelab.report.document.Drawing.Rule;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.report.document.Drawing.Series;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** One cell over time: its rate unless that is steady, latency, CPU use against the quota, and throttling. */
record TimelineCharts(CellSummary cell, Timeline timeline, Content out) {
    private static final int MAX_STEPS = 120;

    /** More lines than this would hide the curves, so later trials go without. */
    private static final int MAX_STAGE_MARKS = 60;

    static void write(CellSummary cell, List<Trial> trials, Content out) {
        Timeline timeline = Timeline.of(trials, MAX_STEPS);
        // A lab may end within two seconds, which is too short to chart.
        if (timeline.stepSeconds() > 1
                || timeline.trials().stream().anyMatch(trial -> trial.steps().size() > 2)) {
            new TimelineCharts(cell, timeline, out).draw();
        }
    }

    private void draw() {
        if (cell.traffic() != null) {
            add(
                    "Requests due",
                    new Axis("per second", "per second", Scale.LINEAR),
                    List.of(),
                    line("due", step -> new Point(step.seconds(), step.rate())));
        }
        Series p99 = latency("p99", Timeline.Step::p99);
        add("Latency", new Axis("ms", "ms", Scale.AUTO), List.of(), p99, latency("p50", Timeline.Step::p50));
        Double quota = timeline.quotaCpus();
        add(
                quota == null ? "CPU use" : "CPU use against the quota",
                new Axis("CPUs", "CPUs", Scale.LINEAR),
                quota == null ? List.of() : List.of(new Rule(Direction.HORIZONTAL, quota, "quota")),
                line("used", step -> new Point(step.seconds(), step.cpus())));
        Series throttled = share("periods throttled", Timeline.Step::throttledShare);
        Series frozen = share("time frozen", Timeline.Step::frozenShare);
        add("Periods throttled", new Axis("share", "%", Scale.LINEAR), List.of(), throttled, frozen);
    }

    private Series latency(String label, TableBuilder.Getter<Timeline.Step, Percentile> getter) {
        return line(label, step -> {
            Percentile latency = getter.get(step);
            return latency == null
                    ? new Point(step.seconds(), null)
                    : Point.latency(step.seconds(), latency.millis(), latency.lowerBound());
        });
    }

    private Series share(String label, TableBuilder.Getter<Timeline.Step, Double> getter) {
        return line(label, step -> {
            Double share = getter.get(step);
            return new Point(step.seconds(), share == null ? null : 100 * share);
        });
    }

    /** The line breaks between trials, which were not consecutive in time. */
    private Series line(String label, Function<Timeline.Step, Point> point) {
        List<Point> points = new ArrayList<>();
        for (Timeline.TrialSteps trial : timeline.trials()) {
            points.add(new Point(trial.startSeconds(), null));
            trial.steps().stream().map(point).forEach(points::add);
        }
        return new Series(label, Marks.LINE, points);
    }

    /** A line where each stage begins. The first round of stages is numbered. */
    private List<Rule> stageMarks() {
        List<StageSummary> stages = cell.byStage();
        List<Rule> marks = new ArrayList<>();
        double seconds = 0;
        // Every trial has whole rounds of the stages, so they follow each other along the axis.
        while (!stages.isEmpty()
                && seconds < timeline.seconds() - 0.01
                && marks.size() < Math.max(MAX_STAGE_MARKS, stages.size())) {
            StageSummary stage = stages.get(marks.size() % stages.size());
            marks.add(new Rule(
                    Direction.DIVIDER, seconds, marks.size() < stages.size() ? Integer.toString(stage.stage()) : ""));
            seconds += stage.durationMs() / 1000;
        }
        return marks;
    }

    private void add(String caption, Axis y, List<Rule> levels, Series... lines) {
        List<Series> series = Stream.of(lines)
                .filter(line -> line.points().stream().anyMatch(point -> point.y() != null))
                .toList();
        List<Rule> rules = new ArrayList<>(levels);
        Direction betweenTrials = cell.byStage().isEmpty() ? Direction.DIVIDER : Direction.VERTICAL;
        timeline.trials().stream()
                .skip(1)
                .forEach(trial -> rules.add(new Rule(betweenTrials, trial.startSeconds(), "")));
        rules.addAll(stageMarks());
        String label = "seconds"
                + (timeline.trials().size() > 1 ? " of " + timeline.trials().size() + " trials" : "")
                + (timeline.stepSeconds() > 1 ? ", in steps of " + timeline.stepSeconds() : "");
        if (!series.isEmpty()) {
            out.chart(caption, new Plot(new Axis(label, "s", Scale.TIGHT), y, series, rules, "", Plot.SHORT));
        }
    }
}

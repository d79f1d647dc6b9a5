package dev.throttlelab.report.html;

import dev.throttlelab.analysis.chart.Percentile;
import dev.throttlelab.analysis.chart.Timeline;
import dev.throttlelab.report.html.Drawing.Axis;
import dev.throttlelab.report.html.Drawing.Draw;
import dev.throttlelab.report.html.Drawing.Lie;
import dev.throttlelab.report.html.Drawing.Plot;
import dev.throttlelab.report.html.Drawing.Point;
import dev.throttlelab.report.html.Drawing.Rule;
import dev.throttlelab.report.html.Drawing.Scale;
import dev.throttlelab.report.html.Drawing.Series;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cell over time: latency, CPU use against the quota, and throttling. */
final class TimelineCharts {
    private static final int MAX_STEPS = 120;

    private final Timeline timeline;
    private final List<HtmlBlock> charts = new ArrayList<>();

    private TimelineCharts(Timeline timeline) {
        this.timeline = timeline;
    }

    static Optional<HtmlBlock> of(List<Trial> trials) {
        Timeline timeline = Timeline.of(trials, MAX_STEPS);
        // A lab may be over within a second or two, which have no course to show.
        boolean brief =
                timeline.trials().stream().allMatch(trial -> trial.steps().size() < 3);
        return brief && timeline.stepSeconds() == 1 ? Optional.empty() : new TimelineCharts(timeline).draw();
    }

    private Optional<HtmlBlock> draw() {
        add(
                "Latency",
                new Axis("ms", "ms", Scale.AUTO),
                List.of(),
                line("p99", step -> latency(step, step.p99())),
                line("p50", step -> latency(step, step.p50())));
        Double quota = timeline.quotaCpus();
        add(
                quota == null ? "CPU use" : "CPU use against the quota",
                new Axis("CPUs", "CPUs", Scale.LINEAR),
                quota == null ? List.of() : List.of(new Rule(Lie.LEVEL, quota, "quota")),
                line("used", step -> new Point(step.seconds(), step.cpus())));
        add(
                "Periods throttled",
                new Axis("share", "%", Scale.LINEAR),
                List.of(),
                line(
                        "periods throttled",
                        step -> new Point(step.seconds(), FigureFormats.hundredfold(step.throttledShare()))),
                line("time frozen", step -> new Point(step.seconds(), FigureFormats.hundredfold(step.frozenShare()))));
        return charts.isEmpty() ? Optional.empty() : Optional.of(new HtmlBlock.Columns(charts));
    }

    private static Point latency(Timeline.Step step, @Nullable Percentile latency) {
        return latency == null
                ? new Point(step.seconds(), null)
                : Point.latency(step.seconds(), latency.millis(), latency.lowerBound());
    }

    /** The line breaks between trials, which did not follow each other in time. */
    private Series line(String label, Function<Timeline.Step, Point> point) {
        List<Point> points = new ArrayList<>();
        for (Timeline.TrialSteps stretch : timeline.trials()) {
            points.add(new Point(stretch.startSeconds(), null));
            stretch.steps().stream().map(point).forEach(points::add);
        }
        return new Series(label, Draw.LINE, points);
    }

    private void add(String caption, Axis y, List<Rule> levels, Series... lines) {
        List<Series> series = Stream.of(lines)
                .filter(line -> line.points().stream().anyMatch(point -> point.y() != null))
                .toList();
        if (series.isEmpty()) {
            return;
        }
        List<Rule> rules = new ArrayList<>(levels);
        timeline.trials().forEach(stretch -> rules.add(new Rule(Lie.DIVIDER, stretch.startSeconds(), "")));
        String label = "seconds"
                + (timeline.trials().size() > 1 ? " of " + timeline.trials().size() + " trials" : "")
                + (timeline.stepSeconds() > 1 ? ", in steps of " + timeline.stepSeconds() : "");
        charts.add(new Chart(caption, new Plot(new Axis(label, "s", Scale.TIGHT), y, series, rules, Plot.LOW)));
    }
}

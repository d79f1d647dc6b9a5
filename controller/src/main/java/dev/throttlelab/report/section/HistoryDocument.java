package dev.throttlelab.report.section;

import dev.throttlelab.analysis.history.History;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Document;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Direction;
import dev.throttlelab.report.document.Drawing.Marks;
import dev.throttlelab.report.document.Drawing.Plot;
import dev.throttlelab.report.document.Drawing.Point;
import dev.throttlelab.report.document.Drawing.Rule;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.report.document.Drawing.Series;
import dev.throttlelab.report.document.Drawing.Tick;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.stats.TimeBlocks;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The report of a folder of runs: the lasting shifts, and each cell's trend. */
public final class HistoryDocument {
    private static final String BARS = "▁▂▃▄▅▆▇█";
    private static final int MAX_BARS = 20;
    private static final int MAX_MARKERS = 30;
    private static final int MAX_GAPS = 30;

    /** A sparkline spans at least this share of its highest value, so that a steady figure looks steady. */
    private static final double MIN_SPAN = 0.25;

    private final History history;
    private final List<String> plans;

    private HistoryDocument(History history) {
        this.history = history;
        this.plans =
                history.cells().stream().map(History.Trend::plan).distinct().toList();
    }

    private record CellSeries(
            History.Trend trend,
            FigureStyle style,
            List<History.Point> points,
            List<History.Shift> shifts,
            boolean worse) {
        History.Point latest() {
            return points.get(points.size() - 1);
        }
    }

    public static Document of(History history) {
        return new HistoryDocument(history).document();
    }

    private Document document() {
        Content out = new Content();
        out.say(Tone.HEADLINE, history.findings());
        out.section("Skipped").say(Tone.WARNING, history.skipped());
        gaps(out.section("gaps", "Runs that lack figures"));
        out.htmlOnly(html -> shifts(html.section("shifts", "Lasting shifts")));
        plans.forEach(plan -> trends(plan, out.section(plan)));
        out.htmlOnly(html -> history.cells().forEach(trend -> {
            Content charts = html.section(anchor(trend), name(trend)).columns();
            series(trend).forEach(series -> chart(series, charts));
        }));
        int runs = history.runs().size();
        String dates = runs == 0 ? "" : " from " + time(0) + " to " + time(runs - 1);
        List<String> byline = List.of(NumberFormats.count(history.cells().size(), "cell") + dates);
        return new Document("history", NumberFormats.count(runs, "run"), byline, out.blocks());
    }

    private static Stream<CellSeries> series(History.Trend trend) {
        return trend.series().stream()
                .filter(each -> !each.points().isEmpty())
                // There are many figures of named requests, so only those that shifted are shown.
                .filter(each -> each.request() == null || !each.shifts().isEmpty())
                .map(each -> new CellSeries(
                        trend,
                        FigureStyle.of(each.figure(), each.request()),
                        each.points(),
                        each.shifts(),
                        each.worse()));
    }

    private void trends(String plan, Content out) {
        Stream<History.Trend> trends = history.cells().stream().filter(trend -> plan.equals(trend.plan()));
        out.table(trends.flatMap(HistoryDocument::series).toList())
                .styledText("cell", row -> new Entry(row.trend().id(), "name", null, anchor(row.trend())))
                .text("figure", row -> row.style().title())
                .number("runs", row -> row.points().size())
                .figure("first", row -> entry(row.style(), row.points().get(0)))
                .figure("latest", row -> entry(row.style(), row.latest()))
                .figure(
                        "trend",
                        row -> Entry.text(
                                sparkline(row.points().stream()
                                        .filter(point -> point.doubt() == null)
                                        .toList()),
                                ""))
                .number(
                        "shifts",
                        row -> row.shifts().isEmpty() ? null : row.shifts().size())
                .text("now", row -> row.worse() ? "worse" : null)
                .htmlOnly()
                .text("last measured", row -> day(row.latest().run()));
    }

    private static Entry entry(FigureStyle style, History.Point point) {
        Entry entry = style.entry(point.value(), false);
        return point.doubt() == null ? entry : Entry.figure(entry.text() + " (" + point.doubt() + ")", point.value());
    }

    private void gaps(Content out) {
        record RunGap(int run, History.Gap gap) {}
        List<RunGap> newestFirst = IntStream.iterate(history.runs().size() - 1, run -> run >= 0, run -> run - 1)
                .boxed()
                .flatMap(run -> history.runs().get(run).gaps().stream().map(gap -> new RunGap(run, gap)))
                .toList();
        out.table(newestFirst.stream().limit(MAX_GAPS).toList())
                .text("day", row -> day(row.run()))
                .text("run", row -> history.runs().get(row.run()).folder())
                .text("cell", row -> row.gap().id())
                .text("why", row -> row.gap().reason());
        if (newestFirst.size() > MAX_GAPS) {
            out.say(
                    Tone.PLAIN,
                    "JSON and CSV have the " + NumberFormats.count(newestFirst.size() - MAX_GAPS) + " earlier ones.");
        }
    }

    /** A bar for each run, or in a long history for the median of each group of consecutive runs. */
    private static String sparkline(List<History.Point> points) {
        List<Double> values = TimeBlocks.of(points, MAX_BARS).stream()
                .map(group -> group.stream().map(History.Point::value).sorted().toList())
                .map(sorted -> sorted.get(sorted.size() / 2))
                .toList();
        double low = values.stream().min(Double::compare).orElse(0.0);
        double high = values.stream().max(Double::compare).orElse(0.0);
        double span = Math.max(high - low, MIN_SPAN * high);
        return values.stream()
                .map(value -> span == 0 ? 0 : (int) Math.round((value - low) / span * (BARS.length() - 1)))
                .map(level -> BARS.substring(level, level + 1))
                .collect(Collectors.joining());
    }

    private void shifts(Content out) {
        record CellShift(History.Trend trend, FigureStyle style, History.Shift shift) {}
        List<CellShift> rows = history.cells().stream()
                .flatMap(HistoryDocument::series)
                .flatMap(each -> each.shifts().stream().map(shift -> new CellShift(each.trend(), each.style(), shift)))
                .sorted(Comparator.comparingInt(row -> -row.shift().run()))
                .toList();
        out.table(rows)
                .text("began", row -> time(row.shift().run()))
                .text("run", row -> history.runs().get(row.shift().run()).folder())
                .text("labels", row -> labels(row.shift().run()))
                .styledText("cell", row -> new Entry(name(row.trend()), "name", null, anchor(row.trend())))
                .text("figure", row -> row.style().title())
                .text("kind", row -> row.shift().drift() ? "drift" : "step")
                .figure("before", row -> row.style().entry(row.shift().before(), false))
                .figure("after", row -> row.style().entry(row.shift().after(), false))
                .from(CellShift::shift)
                .figure("change", each -> each.before() > 0 ? FigureStyle.change(each.after() / each.before()) : null);
    }

    private void chart(CellSeries series, Content out) {
        FigureStyle style = series.style();
        List<Point> points = new ArrayList<>();
        List<Point> doubted = new ArrayList<>();
        Map<String, Tick> days = new LinkedHashMap<>();
        for (History.Point point : series.points()) {
            String note = (time(point.run()) + "\n" + labels(point.run())).strip();
            (point.doubt() == null ? points : doubted)
                    .add(new Point(point.run(), point.value() * style.factor()).withNote(note));
            days.computeIfAbsent(day(point.run()), day -> new Tick(point.run(), day));
        }
        List<Rule> rules = new ArrayList<>();
        for (History.Shift shift : series.shifts()) {
            String name = labels(shift.run()).isEmpty() ? day(shift.run()) : labels(shift.run());
            rules.add(new Rule(Direction.VERTICAL, shift.run(), shift.drift() ? "drift from " + name : name));
        }
        Axis x = new Axis("runs, oldest first", "", Scale.TIGHT, List.copyOf(days.values()));
        Axis y = new Axis(style.unit(), style.unit(), Scale.AUTO);
        Series line = new Series(style.title(), points.size() > MAX_MARKERS ? Marks.LINE : Marks.BOTH, points);
        out.chart(
                style.title(),
                new Plot(
                        x,
                        y,
                        doubted.isEmpty()
                                ? List.of(line)
                                : List.of(line, new Series("not confirmed", Marks.POINTS, doubted)),
                        rules,
                        "",
                        Plot.SHORT));
    }

    private String name(History.Trend trend) {
        return plans.size() > 1 ? trend.plan() + ": " + trend.id() : trend.id();
    }

    private String anchor(History.Trend trend) {
        return "trend-" + (history.cells().indexOf(trend) + 1);
    }

    private String labels(int run) {
        return String.join(
                ", ", NumberFormats.assignments(history.runs().get(run).labels()));
    }

    private String time(int run) {
        return FigureFormats.time(history.runs().get(run).startedAt());
    }

    private String day(int run) {
        return history.runs().get(run).startedAt().replaceFirst("T.*", "");
    }
}

package dev.throttlelab.report.html;

import dev.throttlelab.analysis.history.History;
import dev.throttlelab.report.html.Drawing.Axis;
import dev.throttlelab.report.html.Drawing.Draw;
import dev.throttlelab.report.html.Drawing.Plot;
import dev.throttlelab.report.html.Drawing.Point;
import dev.throttlelab.report.html.Drawing.Rule;
import dev.throttlelab.report.html.Drawing.Scale;
import dev.throttlelab.report.html.HtmlBlock.Columns;
import dev.throttlelab.report.html.HtmlBlock.Prose;
import dev.throttlelab.report.html.HtmlBlock.Section;
import dev.throttlelab.report.html.HtmlBlock.Voice;
import dev.throttlelab.report.html.HtmlTable.Column;
import dev.throttlelab.report.html.HtmlTable.Entry;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The page of a folder of runs: the shifts that were found, and each cell's trend with the run at which they began. */
public final class HtmlHistory {
    private static final int MAX_MARKERS = 30;
    private static final int HEIGHT = 220;

    private final History history;

    private HtmlHistory(History history) {
        this.history = history;
    }

    /** A shift, with where it was found. */
    private record Found(History.Trend trend, FigureNames.Style figure, History.Shift shift, History.Run run) {}

    public static String render(History history) {
        return new HtmlHistory(history).page().html();
    }

    private Page page() {
        List<HtmlBlock> blocks = new ArrayList<>();
        blocks.add(new Prose(Voice.FINDINGS, history.findings()));
        blocks.add(new Prose(
                Voice.WARNINGS,
                history.skipped().stream().map(line -> "skipped " + line).toList()));
        shifts().ifPresent(blocks::add);
        for (History.Trend trend : history.cells()) {
            List<HtmlBlock> charts = trend.series().stream()
                    .filter(series -> !series.points().isEmpty())
                    .map(this::chart)
                    .toList();
            blocks.add(new Section(
                    anchor(trend), name(trend), List.of(new Prose(Voice.PLAIN, latest(trend)), new Columns(charts))));
        }
        List<History.Run> runs = history.runs();
        List<String> byline = new ArrayList<>(List.of(
                NumberFormats.count(runs.size(), "run"),
                NumberFormats.count(history.cells().size(), "cell")));
        if (!runs.isEmpty()) {
            byline.add(day(runs.get(0)) + " to " + day(runs.get(runs.size() - 1)));
        }
        return new Page("history", plans().isEmpty() ? "No runs" : String.join(", ", plans()), byline, blocks);
    }

    private List<String> plans() {
        return history.cells().stream().map(History.Trend::plan).distinct().toList();
    }

    private String name(History.Trend trend) {
        return plans().size() > 1 ? trend.plan() + ": " + trend.id() : trend.id();
    }

    private String anchor(History.Trend trend) {
        return "trend-" + (history.cells().indexOf(trend) + 1);
    }

    private List<String> latest(History.Trend trend) {
        List<String> figures = new ArrayList<>();
        int run = trend.series().stream()
                .flatMap(series -> series.points().stream())
                .mapToInt(History.Point::run)
                .max()
                .orElse(-1);
        for (History.Series series : trend.series()) {
            FigureNames.Style figure = FigureNames.of(series.figure());
            series.points().stream()
                    .filter(point -> point.run() == run)
                    .forEach(point -> figures.add(figure.title() + " " + figure.text(point.value())));
        }
        return run < 0
                ? List.of()
                : List.of("Last measured " + day(history.runs().get(run)) + ". " + String.join(" · ", figures));
    }

    private Optional<HtmlBlock> shifts() {
        List<Found> found = new ArrayList<>();
        for (History.Trend trend : history.cells()) {
            for (History.Series series : trend.series()) {
                series.shifts()
                        .forEach(shift -> found.add(new Found(
                                trend,
                                FigureNames.of(series.figure()),
                                shift,
                                history.runs().get(shift.run()))));
            }
        }
        if (found.isEmpty()) {
            return Optional.empty();
        }
        found.sort(Comparator.comparingInt(each -> -each.shift().run()));
        return Optional.of(new Section(
                "shifts",
                "Lasting shifts",
                List.of(HtmlTable.of(
                        found,
                        List.of(
                                Column.words(
                                        "Began",
                                        each -> Entry.words(
                                                        FigureFormats.time(
                                                                each.run().startedAt()),
                                                        "")
                                                .over(List.of(each.run().folder()))),
                                Column.words(
                                        "Labels",
                                        each -> Entry.words(
                                                each.run().labels().isEmpty() ? FigureFormats.DASH : labels(each.run()),
                                                "")),
                                Column.words("Cell", each -> Entry.link(name(each.trend()), anchor(each.trend()))),
                                Column.words(
                                        "Figure",
                                        each -> Entry.words(each.figure().title(), "")),
                                Column.words(
                                        "Kind", each -> Entry.words(each.shift().drift() ? "drift" : "step", "")),
                                Column.figures("Change", null, HtmlHistory::change))))));
    }

    private static Entry change(Found found) {
        History.Shift shift = found.shift();
        Double ratio = shift.before() > 0 ? shift.after() / shift.before() : null;
        return Entry.figure(FigureFormats.change(ratio), ratio)
                .styled("strong")
                .over(List.of(found.figure().text(shift.before()) + " → "
                        + found.figure().text(shift.after())));
    }

    private HtmlBlock chart(History.Series series) {
        FigureNames.Style figure = FigureNames.of(series.figure());
        List<Point> points = new ArrayList<>();
        List<Drawing.Tick> ticks = new ArrayList<>();
        for (History.Point point : series.points()) {
            History.Run run = history.runs().get(point.run());
            points.add(new Point(point.run(), point.value() * figure.factor())
                    .noted((FigureFormats.time(run.startedAt()) + "\n" + labels(run)).strip()));
            if (ticks.isEmpty() || !ticks.get(ticks.size() - 1).label().equals(day(run))) {
                ticks.add(new Drawing.Tick(point.run(), day(run)));
            }
        }
        List<Rule> rules = new ArrayList<>();
        for (History.Shift shift : series.shifts()) {
            History.Run run = history.runs().get(shift.run());
            String name = run.labels().isEmpty() ? day(run) : labels(run);
            rules.add(new Rule(Drawing.Lie.UPRIGHT, shift.run(), shift.drift() ? "drift from " + name : name));
        }
        Drawing.Series line =
                new Drawing.Series(figure.title(), points.size() > MAX_MARKERS ? Draw.LINE : Draw.BOTH, points);
        return new Chart(
                figure.title(),
                new Plot(
                        new Axis("runs, oldest first", "", Scale.TIGHT, ticks),
                        new Axis(figure.unit(), figure.unit(), Scale.AUTO),
                        List.of(line),
                        rules,
                        HEIGHT));
    }

    private static String labels(History.Run run) {
        return String.join(", ", NumberFormats.assignments(run.labels()));
    }

    private static String day(History.Run run) {
        return run.startedAt().replaceFirst("T.*", "");
    }
}

package dev.throttlelab.report;

import dev.throttlelab.analysis.history.History;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What the text and Markdown forms of a history say, in order. */
final class HistoryPage {
    private static final String BARS = "▁▂▃▄▅▆▇█";
    private static final int MAX_BARS = 20;

    /** The bars span at least this share of the highest value, so that a steady figure looks steady. */
    private static final double MIN_SPAN = 0.25;

    private HistoryPage() {}

    private record Row(String cell, History.Series series) {
        String valueAt(int index) {
            return ComparisonPage.value(
                    series.figure(), series.points().get(index).value());
        }
    }

    static List<Block> of(History history) {
        List<History.Run> runs = history.runs();
        List<Block> page = new ArrayList<>();
        page.add(new Block.Heading(NumberFormats.count(runs.size(), "run")
                + (runs.isEmpty()
                        ? ""
                        : ", from " + runs.get(0).startedAt() + " to "
                                + runs.get(runs.size() - 1).startedAt())));
        Map<String, List<Row>> byPlan = new LinkedHashMap<>();
        for (History.Trend trend : history.cells()) {
            List<Row> rows = byPlan.computeIfAbsent(trend.plan(), plan -> new ArrayList<>());
            for (int i = 0; i < trend.series().size(); i++) {
                rows.add(new Row(i == 0 ? trend.id() : "", trend.series().get(i)));
            }
        }
        byPlan.forEach((plan, rows) -> page.add(new TableBuilder<>(rows)
                .words("cell", Row::cell)
                .words("figure", row -> row.series().figure())
                .figures(
                        "runs", row -> NumberFormats.count(row.series().points().size()))
                .figures("first", row -> row.valueAt(0))
                .figures("latest", row -> row.valueAt(row.series().points().size() - 1))
                .figures("trend", row -> bars(row.series().points()))
                .words(
                        "shifts",
                        row -> row.series().shifts().isEmpty()
                                ? null
                                : "" + row.series().shifts().size())
                .titled(plan)));
        page.add(new Block.Sentences("", history.findings()));
        page.add(new Block.Sentences("Skipped", history.skipped()));
        return page;
    }

    /** A bar for each run, or in a long history for the middle value of each stretch of runs. */
    private static String bars(List<History.Point> points) {
        int count = Math.min(MAX_BARS, points.size());
        double[] values = IntStream.range(0, count)
                .mapToObj(i -> points.subList(i * points.size() / count, (i + 1) * points.size() / count))
                .mapToDouble(stretch -> stretch.stream()
                        .mapToDouble(History.Point::value)
                        .sorted()
                        .toArray()[stretch.size() / 2])
                .toArray();
        double low = DoubleStream.of(values).min().orElse(0);
        double high = DoubleStream.of(values).max().orElse(0);
        double span = Math.max(high - low, MIN_SPAN * high);
        return DoubleStream.of(values)
                .mapToInt(value -> span == 0 ? 0 : (int) Math.round((value - low) / span * (BARS.length() - 1)))
                .mapToObj(level -> BARS.substring(level, level + 1))
                .collect(Collectors.joining());
    }
}

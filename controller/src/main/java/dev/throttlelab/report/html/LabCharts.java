package dev.throttlelab.report.html;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.report.html.Drawing.Axis;
import dev.throttlelab.report.html.Drawing.Row;
import dev.throttlelab.report.html.HtmlBlock.Columns;
import dev.throttlelab.report.html.HtmlBlock.Section;
import dev.throttlelab.store.result.LabResult;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A lab's own series: a section for each, in which every cell has a chart on the same axis. */
final class LabCharts {
    private LabCharts() {}

    private record Bars(CellSummary cell, LabResult.Series series) {}

    static List<HtmlBlock> of(RunView run) {
        Map<String, List<Bars>> byName = run.cells().stream()
                .flatMap(cell -> Stream.ofNullable(cell.labDetail())
                        .flatMap(lab -> lab.series().stream())
                        .map(series -> new Bars(cell, series)))
                .filter(bars -> !bars.series().values().isEmpty())
                .collect(Collectors.groupingBy(bars -> bars.series().name(), LinkedHashMap::new, Collectors.toList()));
        List<HtmlBlock> sections = new ArrayList<>();
        byName.forEach((name, all) -> {
            DoubleSummaryStatistics values = all.stream()
                    .flatMap(bars -> bars.series().values().stream())
                    .mapToDouble(value -> value)
                    .summaryStatistics();
            List<Double> span = List.of(values.getMin(), values.getMax());
            List<HtmlBlock> charts = all.stream().map(bars -> chart(bars, span)).toList();
            sections.add(new Section("series-" + sections.size(), name, List.of(new Columns(charts))));
        });
        return sections;
    }

    private static HtmlBlock chart(Bars bars, List<Double> span) {
        LabResult.Series series = bars.series();
        List<Row> rows = IntStream.range(0, series.values().size())
                .mapToObj(i -> new Row(
                        series.labels().get(i),
                        series.values().get(i),
                        FigureFormats.number(series.values().get(i)),
                        null,
                        null))
                .toList();
        return new Chart(
                bars.cell().params().isEmpty() ? "Measured, in " + series.unit() : RunView.signedId(bars.cell()),
                new Drawing.Rows(new Axis(series.unit(), "", Drawing.Scale.AUTO), rows, List.of(), "", span));
    }
}

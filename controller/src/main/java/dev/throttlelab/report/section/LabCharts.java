package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.number;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Row;
import dev.throttlelab.report.document.Drawing.Rows;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.store.result.LabResult;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A section for each of a lab's series, in which every cell has a chart on the same axis. */
final class LabCharts {
    private LabCharts() {}

    private record Bars(CellSummary cell, LabResult.Series series) {}

    static void write(RunView run, Content out) {
        Map<String, List<Bars>> byName = run.cells().stream()
                .flatMap(cell -> Stream.ofNullable(cell.labDetail())
                        .flatMap(lab -> lab.series().stream())
                        .map(series -> new Bars(cell, series)))
                .filter(bars -> !bars.series().values().isEmpty())
                .collect(Collectors.groupingBy(bars -> bars.series().name(), LinkedHashMap::new, Collectors.toList()));
        byName.forEach((name, all) -> {
            List<Double> values = all.stream()
                    .flatMap(bars -> bars.series().values().stream())
                    .toList();
            List<Double> span = List.of(Collections.min(values), Collections.max(values));
            Content charts = out.section(name).columns();
            all.forEach(bars -> chart(bars.cell(), bars.series(), span, charts));
        });
    }

    private static void chart(CellSummary cell, LabResult.Series series, List<Double> span, Content out) {
        List<Double> values = series.values();
        List<Row> rows = IntStream.range(0, values.size())
                .mapToObj(i -> new Row(series.labels().get(i), values.get(i), number(values.get(i)), null, null))
                .toList();
        String caption = cell.params().isEmpty() ? "Measured, in " + series.unit() : RunView.markedId(cell);
        out.chart(caption, new Rows(new Axis(series.unit(), "", Scale.AUTO), rows, List.of(), "", span));
    }
}

package dev.throttlelab.report.html;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.SweptAxis;
import dev.throttlelab.store.result.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A figure over two numeric axes. It is a table with every value written in, so it needs neither colour nor scripts. */
record Heatmap(String caption, String across, String down, List<String> columns, List<Row> rows) implements HtmlBlock {
    private static final int SHADES = 6;

    record Row(String label, List<Tile> tiles) {}

    /**
     * One cell.
     *
     * @param shade from 0, or -1 for none
     * @param anchor null where the plan has no such cell
     */
    record Tile(
            String text,
            int shade,
            boolean missed,
            @Nullable String anchor) {}

    /** A map for each combination of the remaining axes, all shaded on one scale. */
    static List<HtmlBlock> of(RunView run, CellMetric gauge, SweptAxis across, SweptAxis down) {
        double[] values = run.cells().stream()
                .map(gauge::read)
                .filter(Objects::nonNull)
                .mapToDouble(CellMetric.Reading::value)
                .sorted()
                .toArray();
        List<HtmlBlock> maps = new ArrayList<>();
        SweptAxis.groups(run.summary(), across, down).forEach((others, cells) -> {
            List<Row> rows = new ArrayList<>();
            for (SweptAxis.Stop row : down.stops()) {
                List<Tile> tiles = across.stops().stream()
                        .map(column -> cells.stream()
                                .filter(cell -> down.holds(row, cell) && across.holds(column, cell))
                                .findFirst()
                                .map(cell -> tile(run, gauge, cell, values))
                                .orElseGet(() -> new Tile("", -1, false, null)))
                        .toList();
                rows.add(new Row(row.label(), tiles));
            }
            maps.add(new Heatmap(
                    run.caption(gauge.axis().label() + (others.isEmpty() ? "" : " at " + others)),
                    across.name(),
                    down.name(),
                    across.stops().stream().map(SweptAxis.Stop::label).toList(),
                    rows));
        });
        return maps;
    }

    private static Tile tile(RunView run, CellMetric gauge, CellSummary cell, double[] sorted) {
        CellMetric.Reading reading = gauge.read(cell);
        if (reading == null) {
            return new Tile(
                    cell.status() == Status.VALID
                            ? FigureFormats.DASH
                            : cell.status().word(),
                    -1,
                    false,
                    run.anchor(cell));
        }
        boolean missed = cell.goals().stream().anyMatch(goal -> !goal.met());
        return new Tile(
                reading.text(""),
                shade(reading.value(), sorted[0], sorted[sorted.length - 1]),
                missed,
                run.anchor(cell));
    }

    /** By ratio where values are positive, and the darkest at least twice the palest, so that noise stays pale. */
    private static int shade(double value, double least, double most) {
        double part = least > 0
                ? Math.log(value / least) / Math.log(Math.max(2, most / least))
                : (value - least) / Math.max(Double.MIN_NORMAL, most - least);
        return Math.min(SHADES - 1, (int) (part * SHADES));
    }
}

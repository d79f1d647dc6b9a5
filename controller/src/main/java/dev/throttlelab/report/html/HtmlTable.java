package dev.throttlelab.report.html;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows under named columns. */
record HtmlTable(List<Heading> columns, List<Row> rows, boolean sortable) implements HtmlBlock {
    /** A column's name, with its unit or another gloss beneath. */
    record Heading(String name, @Nullable String unit, boolean numeric) {}

    record Row(List<Entry> entries) {}

    /**
     * What one row shows in one column.
     *
     * @param style class names from the style sheets
     * @param order what the entry sorts by; null to sort by its text, or last among figures
     * @param anchor the id of the block that the text links to
     * @param details smaller lines beneath the text
     */
    record Entry(
            String text,
            String style,
            @Nullable Double order,
            @Nullable String anchor,
            List<String> details) {
        static Entry words(String text, String style) {
            return new Entry(text, style, null, null, List.of());
        }

        static Entry link(String text, String anchor) {
            return new Entry(text, "name", null, anchor, List.of());
        }

        static Entry figure(String text, @Nullable Number value) {
            return new Entry(text, "number", value == null ? null : value.doubleValue(), null, List.of());
        }

        static Entry figure(@Nullable Number value) {
            return figure(FigureFormats.number(value), value);
        }

        /** The text in pieces between which a line may break: a cell's id has commas and no spaces. */
        public List<String> pieces() {
            return List.of(text.split("(?<=,)(?=\\p{L})", -1));
        }

        Entry styled(String more) {
            return new Entry(text, style + " " + more, order, anchor, details);
        }

        Entry over(List<String> lines) {
            return new Entry(text, style, order, anchor, lines);
        }
    }

    /** How to fill one column from the things that the rows stand for. */
    record Column<T>(Heading heading, Function<T, Entry> entry) {
        static <T> Column<T> words(String name, Function<T, Entry> entry) {
            return new Column<>(new Heading(name, null, false), entry);
        }

        static <T> Column<T> figures(String name, @Nullable String unit, Function<T, Entry> entry) {
            return new Column<>(new Heading(name, unit, true), entry);
        }
    }

    static <T> HtmlTable of(List<T> things, List<Column<T>> columns) {
        List<Row> rows = things.stream()
                .map(thing -> new Row(columns.stream()
                        .map(column -> column.entry().apply(thing))
                        .toList()))
                .toList();
        return new HtmlTable(columns.stream().map(Column::heading).toList(), rows, rows.size() > 1);
    }
}

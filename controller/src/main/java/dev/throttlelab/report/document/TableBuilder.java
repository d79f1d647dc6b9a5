package dev.throttlelab.report.document;

import dev.throttlelab.report.document.Block.Column;
import dev.throttlelab.report.document.Block.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a table with a row for each item. A column in which no row has a value is left out. */
public final class TableBuilder<T> {
    private final List<Optional<T>> items;
    private final List<Boolean> partial;
    private final List<Column> columns;
    private final boolean htmlOnly;

    /** Reads a value that may be absent. */
    public interface Getter<S, V> {
        @Nullable
        V get(S source);
    }

    private TableBuilder(List<Optional<T>> items, List<Boolean> partial, List<Column> columns, boolean htmlOnly) {
        this.items = items;
        this.partial = partial;
        this.columns = columns;
        this.htmlOnly = htmlOnly;
    }

    public static <T> TableBuilder<T> of(List<T> items) {
        return of(items, item -> false);
    }

    /** Every figure of an item that is {@code partial} is marked as such. */
    public static <T> TableBuilder<T> of(List<T> items, Predicate<T> partial) {
        List<Boolean> marks = items.stream().map(partial::test).toList();
        return new TableBuilder<>(items.stream().map(Optional::of).toList(), marks, new ArrayList<>(), false);
    }

    /** Adds to the same table, reading from a part of each item that some may lack. */
    public <P> TableBuilder<P> from(Getter<T, P> part) {
        List<Optional<P>> parts =
                items.stream().map(item -> item.<P>map(part::get)).toList();
        return new TableBuilder<>(parts, partial, columns, htmlOnly);
    }

    /** Adds columns to the same table that text and Markdown have no room for. */
    public TableBuilder<T> htmlOnly() {
        return new TableBuilder<>(items, partial, columns, true);
    }

    public TableBuilder<T> text(String header, Getter<T, String> text) {
        from(text).styledText(header, value -> Entry.text(value, ""));
        return this;
    }

    public TableBuilder<T> styledText(String header, Getter<T, Entry> entry) {
        return add(header, false, entry);
    }

    public TableBuilder<T> number(String header, Getter<T, Number> number) {
        from(number).figure(header, value -> Entry.figure(FigureFormats.number(value), value.doubleValue()));
        return this;
    }

    /** A share from 0 to 1, shown as a percentage. */
    public TableBuilder<T> share(String header, Getter<T, Double> share) {
        from(share).figure(header, value -> Entry.figure(FigureFormats.percent(value), value));
        return this;
    }

    public TableBuilder<T> figure(String header, Getter<T, Entry> entry) {
        return add(header, true, entry);
    }

    public Table build() {
        return new Table(List.copyOf(columns), false);
    }

    private TableBuilder<T> add(String header, boolean numeric, Getter<T, Entry> getter) {
        List<Optional<Entry>> found = from(getter).items;
        Entry missing = Entry.text(numeric ? FigureFormats.MISSING : "", "");
        List<Entry> entries = IntStream.range(0, found.size())
                .mapToObj(i -> found.get(i)
                        .map(entry -> numeric && partial.get(i) ? marked(entry) : entry)
                        .orElse(missing))
                .map(entry -> numeric ? entry.styled("number") : entry)
                .toList();
        if (found.stream().anyMatch(Optional::isPresent)) {
            columns.add(new Column(header, numeric, htmlOnly, entries));
        }
        return this;
    }

    private static Entry marked(Entry entry) {
        return new Entry(entry.text() + " " + FigureFormats.PARTIAL, "partial", entry.order(), entry.link());
    }
}

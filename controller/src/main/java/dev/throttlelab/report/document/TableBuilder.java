package dev.throttlelab.report.document;

import dev.throttlelab.report.document.Block.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Adds columns to a table that has a row for each item. A column in which no row has a value is left out. */
public final class TableBuilder<T> {
    private final List<Optional<T>> items;
    private final IntPredicate partial;
    private final List<Column> columns;
    private final boolean htmlOnly;

    /** Reads a value that may be absent. */
    public interface Getter<S, V> {
        @Nullable
        V get(S source);
    }

    TableBuilder(List<Optional<T>> items, IntPredicate partial, List<Column> columns, boolean htmlOnly) {
        this.items = items;
        this.partial = partial;
        this.columns = columns;
        this.htmlOnly = htmlOnly;
    }

    /** Adds to the same table, marking every figure of an item that passes the test as partial. */
    public TableBuilder<T> partialWhere(Predicate<T> test) {
        return new TableBuilder<>(items, row -> items.get(row).filter(test).isPresent(), columns, htmlOnly);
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
        from(number).figure(header, Entry::number);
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

    private TableBuilder<T> add(String header, boolean numeric, Getter<T, Entry> getter) {
        List<Optional<Entry>> found = from(getter).items;
        List<Entry> entries = new ArrayList<>();
        for (Optional<Entry> value : found) {
            Entry entry = value.orElseGet(() -> Entry.text(numeric ? FigureFormats.MISSING : "", ""));
            if (numeric && value.isPresent() && partial.test(entries.size())) {
                entry = new Entry(entry.text() + " " + FigureFormats.PARTIAL, "partial", entry.order(), entry.link());
            }
            entries.add(numeric ? entry.styled("number") : entry);
        }
        if (found.stream().anyMatch(Optional::isPresent)) {
            columns.add(new Column(header, numeric, htmlOnly, entries));
        }
        return this;
    }
}

package dev.throttlelab.report;

import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds a table with a row for each item. A column in which no row has a value is left out. */
final class TableBuilder<T> {
    private final List<T> items;
    private final List<Block.Column> columns = new ArrayList<>();

    TableBuilder(List<T> items) {
        this.items = items;
    }

    /** Reads a value that may be absent. */
    interface Reading<S, V> {
        @Nullable
        V of(S source);
    }

    TableBuilder<T> words(String header, Reading<T, String> value) {
        return add(header, false, value);
    }

    TableBuilder<T> figures(String header, Reading<T, String> value) {
        return add(header, true, value);
    }

    /** A column read from a part of each item, which some may lack. */
    <P> TableBuilder<T> figures(String header, Reading<T, P> part, Reading<P, String> value) {
        return figures(header, item -> {
            P found = part.of(item);
            return found == null ? null : value.of(found);
        });
    }

    Block.Table titled(String title) {
        return new Block.Table(title, List.copyOf(columns));
    }

    static @Nullable String brief(@Nullable Number value) {
        return value == null ? null : NumberFormats.brief(value.doubleValue());
    }

    static @Nullable String percent(@Nullable Double share) {
        return share == null ? null : NumberFormats.percent(share);
    }

    private TableBuilder<T> add(String header, boolean figures, Reading<T, String> value) {
        List<Optional<String>> cells =
                items.stream().map(item -> Optional.ofNullable(value.of(item))).toList();
        if (cells.stream().anyMatch(Optional::isPresent)) {
            columns.add(new Block.Column(
                    header,
                    figures,
                    cells.stream().map(cell -> cell.orElse(figures ? "-" : "")).toList()));
        }
        return this;
    }
}

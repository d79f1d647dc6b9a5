package dev.throttlelab.report.layout;

import dev.throttlelab.report.document.Block.Column;
import dev.throttlelab.report.document.Block.Table;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.text.TerminalText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lays a document out for a terminal of at most 100 columns. */
public final class TextLayout extends LinearLayout {
    private static final int MAX_WIDTH = 100;
    private static final int MIN_WIDTH = 60;
    private static final String GAP = "  ";
    private static final int MIN_TEXT_COLUMN = 10;

    private final int width;

    public TextLayout() {
        this(MAX_WIDTH);
    }

    public TextLayout(int columns) {
        width = Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, columns));
    }

    @Override
    String title(String text) {
        return String.join("\n", TerminalText.wrap(TerminalText.line(text), width)) + "\n";
    }

    @Override
    String heading(String text, int depth) {
        return title(text.contains(": ") ? text : text + ":");
    }

    @Override
    String bullet(String text) {
        return wrap(TerminalText.lines(text), width - 2).stream().collect(Collectors.joining("\n  ", "- ", "\n"));
    }

    @Override
    String code(String text) {
        return text.indent(4);
    }

    @Override
    String table(Table table) {
        List<Column> columns = table.columns();
        int[] widths = widths(columns);
        boolean twoLines = columns.stream().anyMatch(column -> column.header().contains("\n"));
        List<List<String>> rows = new ArrayList<>();
        rows.add(columns.stream()
                .map(column -> TerminalText.lines(column.header()))
                .map(header -> twoLines && !header.contains("\n") ? "\n" + header : header)
                .toList());
        rows.add(IntStream.of(widths).mapToObj("-"::repeat).toList());
        rows.addAll(texts(table));
        return rows.stream().map(row -> row(columns, widths, row)).collect(Collectors.joining());
    }

    /** The widest text column shrinks first. No word is split while another has room, and figures wrap only as a last resort. */
    private int[] widths(List<Column> columns) {
        int[] widths = columns.stream()
                .mapToInt(column -> Stream.concat(
                                column.header().lines(),
                                column.entries().stream().map(Entry::text))
                        .mapToInt(text -> Math.min(width, TerminalText.width(TerminalText.line(text))))
                        .max()
                        .orElse(0))
                .toArray();
        int[] words = columns.stream()
                .mapToInt(column -> column.entries().stream()
                        .mapToInt(entry -> TerminalText.widestWord(TerminalText.line(entry.text())))
                        .max()
                        .orElse(0))
                .toArray();
        Comparator<Integer> firstToShrink = Comparator.<Integer, Boolean>comparing(
                        i -> !columns.get(i).numeric() && widths[i] > Math.max(MIN_TEXT_COLUMN, words[i]))
                .thenComparing(i -> !columns.get(i).numeric() && widths[i] > MIN_TEXT_COLUMN)
                .thenComparingInt(i -> widths[i]);
        while (IntStream.of(widths).sum() + GAP.length() * (widths.length - 1) > width) {
            widths[IntStream.range(0, widths.length).boxed().max(firstToShrink).orElseThrow()]--;
        }
        return widths;
    }

    private static String row(List<Column> columns, int[] widths, List<String> texts) {
        List<List<String>> wrapped = IntStream.range(0, widths.length)
                .mapToObj(i -> wrap(texts.get(i), widths[i]))
                .toList();
        StringBuilder row = new StringBuilder();
        for (int line = 0; line < wrapped.stream().mapToInt(List::size).max().orElse(0); line++) {
            StringJoiner joined = new StringJoiner(GAP);
            for (int i = 0; i < widths.length; i++) {
                String part = line < wrapped.get(i).size() ? wrapped.get(i).get(line) : "";
                String padding = " ".repeat(Math.max(0, widths[i] - TerminalText.width(part)));
                joined.add(columns.get(i).numeric() ? padding + part : part + padding);
            }
            row.append(joined.toString().stripTrailing()).append('\n');
        }
        return row.toString();
    }

    private static List<String> wrap(String text, int width) {
        return text.lines()
                .flatMap(line -> TerminalText.wrap(line, width).stream())
                .toList();
    }
}

package dev.throttlelab.report;

import dev.throttlelab.text.TerminalText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lays a page out for a terminal of 100 columns. */
final class TextLayout {
    private static final int COLUMNS = 100;
    private static final String GAP = "  ";
    private static final int NARROWEST_WORDS = 10;

    private TextLayout() {}

    static String render(List<Block> page) {
        return page.stream()
                .map(TextLayout::linesOf)
                .filter(lines -> !lines.isEmpty())
                .map(lines -> String.join("\n", lines) + "\n")
                .collect(Collectors.joining("\n"));
    }

    private static List<String> linesOf(Block block) {
        List<String> lines = new ArrayList<>();
        if (block instanceof Block.Heading heading) {
            lines.addAll(TerminalText.wrap(TerminalText.line(heading.text()), COLUMNS));
        } else if (block instanceof Block.Snippet snippet) {
            TerminalText.lines(snippet.text()).lines().forEach(line -> lines.add("    " + line));
        } else if (block instanceof Block.Sentences sentences
                && !sentences.items().isEmpty()) {
            lines.addAll(title(sentences.title()));
            sentences.items().forEach(item -> lines.addAll(bullet(item)));
        } else if (block instanceof Block.Table table && table.rows() > 0) {
            lines.addAll(title(table.title()));
            lines.addAll(grid(table));
        }
        return lines;
    }

    private static List<String> title(String title) {
        return title.isEmpty() ? List.of() : TerminalText.wrap(TerminalText.line(title) + ":", COLUMNS);
    }

    private static List<String> bullet(String item) {
        List<String> lines = new ArrayList<>();
        TerminalText.lines(item)
                .lines()
                .flatMap(line -> TerminalText.wrap(line, COLUMNS - 2).stream())
                .forEach(line -> lines.add((lines.isEmpty() ? "- " : "  ") + line));
        return lines;
    }

    private static List<String> grid(Block.Table table) {
        List<Block.Column> columns = table.columns();
        int[] widths = widths(columns);
        List<String> lines = new ArrayList<>();
        long headerLines = columns.stream()
                .mapToLong(column -> column.header().lines().count())
                .max()
                .orElse(1);
        lines.addAll(row(
                columns,
                widths,
                column ->
                        "\n".repeat((int) (headerLines - column.header().lines().count()))
                                + TerminalText.lines(column.header())));
        lines.add(IntStream.of(widths).mapToObj("-"::repeat).collect(Collectors.joining(GAP)));
        IntStream.range(0, table.rows())
                .forEach(row -> lines.addAll(row(
                        columns,
                        widths,
                        column -> TerminalText.line(column.cells().get(row)))));
        return lines;
    }

    /** Columns of words give way first, the widest of them before the others; figures fold only as a last resort. */
    private static int[] widths(List<Block.Column> columns) {
        int[] widths = columns.stream()
                .mapToInt(column -> Stream.concat(column.header().lines(), column.cells().stream())
                        .mapToInt(text -> Math.min(COLUMNS, TerminalText.width(TerminalText.line(text))))
                        .max()
                        .orElse(0))
                .toArray();
        Comparator<Integer> firstToShrink = Comparator.<Integer, Boolean>comparing(
                        i -> !columns.get(i).figures() && widths[i] > NARROWEST_WORDS)
                .thenComparingInt(i -> widths[i]);
        while (IntStream.of(widths).sum() + GAP.length() * (widths.length - 1) > COLUMNS) {
            widths[IntStream.range(0, widths.length).boxed().max(firstToShrink).orElseThrow()]--;
        }
        return widths;
    }

    private static List<String> row(List<Block.Column> columns, int[] widths, Function<Block.Column, String> text) {
        List<List<String>> folded = IntStream.range(0, widths.length)
                .mapToObj(i -> text.apply(columns.get(i))
                        .lines()
                        .flatMap(line -> TerminalText.wrap(line, widths[i]).stream())
                        .toList())
                .toList();
        List<String> lines = new ArrayList<>();
        for (int line = 0; line < folded.stream().mapToInt(List::size).max().orElse(0); line++) {
            StringJoiner joined = new StringJoiner(GAP);
            for (int i = 0; i < widths.length; i++) {
                String part = line < folded.get(i).size() ? folded.get(i).get(line) : "";
                String padding = " ".repeat(Math.max(0, widths[i] - TerminalText.width(part)));
                joined.add(columns.get(i).figures() ? padding + part : part + padding);
            }
            lines.add(joined.toString().stripTrailing());
        }
        return lines;
    }
}

package dev.throttlelab.report;

import dev.throttlelab.text.TerminalText;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lays a page out as GitHub's Markdown, for a pull request or a job summary. */
final class MarkdownLayout {
    private static final Pattern MARKUP = Pattern.compile("[\\\\`*_\\[\\]|~#$]");

    private MarkdownLayout() {}

    static String render(List<Block> page) {
        return page.stream()
                .map(MarkdownLayout::textOf)
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    private static String textOf(Block block) {
        if (block instanceof Block.Heading heading) {
            return "## " + escape(heading.text()) + "\n";
        }
        if (block instanceof Block.Snippet snippet) {
            String text = TerminalText.lines(snippet.text());
            String fence = "```" + text.replaceAll("[^`]", "");
            return fence + "\n" + text + "\n" + fence + "\n";
        }
        if (block instanceof Block.Sentences sentences && !sentences.items().isEmpty()) {
            return title(sentences.title())
                    + sentences.items().stream()
                            .map(item ->
                                    item.lines().map(MarkdownLayout::escape).collect(Collectors.joining("<br>")))
                            .map(item -> "- " + item + "\n")
                            .collect(Collectors.joining());
        }
        if (block instanceof Block.Table table && table.rows() > 0) {
            return title(table.title())
                    + row(table, column -> escape(column.header().replace('\n', ' ')))
                    + row(table, column -> column.figures() ? "---:" : "---")
                    + IntStream.range(0, table.rows())
                            .mapToObj(row ->
                                    row(table, column -> escape(column.cells().get(row))))
                            .collect(Collectors.joining());
        }
        return "";
    }

    private static String title(String title) {
        return title.isEmpty() ? "" : "### " + escape(title) + "\n\n";
    }

    private static String row(Block.Table table, Function<Block.Column, String> text) {
        return table.columns().stream().map(text).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String escape(String text) {
        return MARKUP.matcher(TerminalText.line(text))
                .replaceAll("\\\\$0")
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;");
    }
}

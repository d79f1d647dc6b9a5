package dev.throttlelab.report.layout;

import dev.throttlelab.report.document.Block.Table;
import dev.throttlelab.text.TerminalText;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays a document out as GitHub's Markdown, for a pull request or a job summary. */
public final class MarkdownLayout extends LinearLayout {
    private static final Pattern MARKUP = Pattern.compile("[\\\\`*_\\[\\]|~#$]");

    @Override
    String title(String text) {
        return "## " + escape(text) + "\n";
    }

    @Override
    String heading(String text, int depth) {
        return "#".repeat(depth + 1) + title(text) + "\n";
    }

    @Override
    String bullet(String text) {
        return text.lines().map(MarkdownLayout::escape).collect(Collectors.joining("<br>", "- ", "\n"));
    }

    @Override
    String code(String text) {
        String fence = "```" + text.replaceAll("[^`]", "");
        return fence + "\n" + text + "\n" + fence + "\n";
    }

    @Override
    String table(Table table) {
        return row(table.columns().stream().map(column -> column.header().replace('\n', ' ')))
                + row(table.columns().stream().map(column -> column.numeric() ? "---:" : "---"))
                + texts(table).stream().map(texts -> row(texts.stream())).collect(Collectors.joining());
    }

    private static String row(Stream<String> texts) {
        return texts.map(MarkdownLayout::escape).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String escape(String text) {
        return MARKUP.matcher(TerminalText.line(text))
                .replaceAll("\\\\$0")
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;");
    }
}

package dev.throttlelab.report.layout;

import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Code;
import dev.throttlelab.report.document.Block.Column;
import dev.throttlelab.report.document.Block.Columns;
import dev.throttlelab.report.document.Block.Fold;
import dev.throttlelab.report.document.Block.Pairs;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Block.Sentences;
import dev.throttlelab.report.document.Block.Table;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Document;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.text.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What text and Markdown share: blocks follow one another, and charts and other HTML detail are left out. */
abstract class LinearLayout {
    abstract String title(String text);

    abstract String heading(String text, int depth);

    abstract String bullet(String text);

    abstract String code(String text);

    abstract String table(Table table);

    public final String render(Document document) {
        String title = title(document.title() + ": " + String.join(", ", document.byline()));
        return title + "\n" + all(document.blocks(), 0);
    }

    /** A blank line separates blocks, except that consecutive sentences form one list. */
    private String all(List<Block> blocks, int depth) {
        StringBuilder all = new StringBuilder();
        boolean inList = false;
        for (Block block : blocks) {
            String text = one(block, depth);
            if (!text.isEmpty()) {
                all.append(all.isEmpty() || (inList && block instanceof Sentences) ? "" : "\n")
                        .append(text);
                inList = block instanceof Sentences;
            }
        }
        return all.toString();
    }

    private String one(Block block, int depth) {
        if (block instanceof Section section) {
            String content = all(section.blocks(), depth + 1);
            return content.isEmpty() ? "" : heading(section.heading(), depth) + content;
        } else if (block instanceof Fold fold) {
            return one(new Section(fold.id(), fold.heading(), fold.blocks()), depth);
        } else if (block instanceof Columns columns) {
            return all(columns.blocks(), depth);
        } else if (block instanceof Code code) {
            return code(TerminalText.lines(code.text()));
        } else if (block instanceof Sentences sentences && sentences.tone() != Tone.NOTE) {
            return bullets(sentences.items().stream());
        } else if (block instanceof Pairs pairs) {
            return bullets(pairs.measured().stream().map(pair -> pair.getKey() + ": " + pair.getValue()));
        } else if (block instanceof Table table) {
            List<Column> shown = table.columns().stream()
                    .filter(column -> !column.htmlOnly())
                    .toList();
            // A single column would only list the names of the rows.
            return shown.size() < 2 ? "" : table(new Table(shown, table.heatmap()));
        }
        return "";
    }

    private String bullets(Stream<String> items) {
        return items.map(this::bullet).collect(Collectors.joining());
    }

    /** Each row's texts. The first column is blank where it would repeat the row above. */
    static List<List<String>> texts(Table table) {
        List<List<String>> rows = new ArrayList<>();
        String above = "";
        for (List<Entry> row : table.rows()) {
            List<String> texts = row.stream()
                    .map(entry -> TerminalText.line(entry.text()))
                    .collect(Collectors.toCollection(ArrayList::new));
            String name = texts.get(0);
            texts.set(0, name.equals(above) ? "" : name);
            above = name;
            rows.add(texts);
        }
        return rows;
    }
}

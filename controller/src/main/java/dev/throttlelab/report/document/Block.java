package dev.throttlelab.report.document;

import dev.throttlelab.analysis.profile.CountedStack;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A part of a document. Layouts leave out a block that has no content, and a section whose blocks have none. */
public sealed interface Block {
    /** Blocks under a heading. Sections nest; one that is linked to has an {@code id}. */
    record Section(@Nullable String id, String heading, List<Block> blocks) implements Block {}

    /** Blocks side by side where there is room, and otherwise in sequence. */
    record Columns(List<Block> blocks) implements Block {}

    /** A collapsible section. Its badges stay visible while it is collapsed. */
    record Fold(String id, String heading, List<Entry> badges, boolean open, List<Block> blocks) implements Block {}

    /** Detail that text and Markdown leave out. */
    record HtmlOnly(Consumer<Content> writer) implements Block {}

    /** A paragraph or a bullet for each item. */
    record Sentences(Tone tone, List<String> items) implements Block {}

    /** How prominent sentences are. A {@code NOTE} explains the HTML page, so other layouts leave it out. */
    enum Tone {
        HEADLINE,
        PLAIN,
        NOTE,
        WARNING,
        PROBLEM,
        BANNER
    }

    /** Text to copy, which is never wrapped. */
    record Code(String caption, String text) implements Block {}

    /** Named values, in the map's order. */
    record Pairs(Map<String, String> values) implements Block {
        public List<Map.Entry<String, String>> measured() {
            return values.entrySet().stream()
                    .filter(pair -> !pair.getValue().equals(FigureFormats.MISSING))
                    .map(Map.Entry::copyOf)
                    .toList();
        }
    }

    /** A drawing, which only HTML can show. */
    record Chart(String caption, Drawing drawing) implements Block {}

    /**
     * A flame graph, which only HTML can show.
     *
     * @param base if given, frames are coloured by how they differ from these stacks
     * @param marked a function that stands out
     */
    record Flame(
            String caption,
            List<CountedStack> stacks,
            @Nullable List<CountedStack> base,
            @Nullable String marked) implements Block {}

    /** Columns of equal length. The rows and columns of a heat map are axes, so it is never sorted or rearranged. */
    record Table(List<Column> columns, boolean heatmap) implements Block {
        public List<List<Entry>> rows() {
            return IntStream.range(
                            0, columns.isEmpty() ? 0 : columns.get(0).entries().size())
                    .mapToObj(row -> columns.stream()
                            .map(column -> column.entries().get(row))
                            .toList())
                    .toList();
        }
    }

    /** A header may have a second line, for its unit. */
    record Column(String header, boolean numeric, boolean htmlOnly, List<Entry> entries) {}
}

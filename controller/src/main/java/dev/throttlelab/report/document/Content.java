package dev.throttlelab.report.document;

import dev.throttlelab.report.document.Block.Tone;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects blocks in order. A method that opens a container returns the content of that container. */
public final class Content {
    private final List<Block> blocks = new ArrayList<>();

    public List<Block> blocks() {
        return Collections.unmodifiableList(blocks);
    }

    /** A section that can be linked to. */
    public Content section(@Nullable String id, String heading) {
        return open(inner -> new Block.Section(id, heading, inner));
    }

    public Content section(String heading) {
        return section(null, heading);
    }

    public Content columns() {
        return open(Block.Columns::new);
    }

    public Content fold(String id, String heading, List<Entry> badges, boolean open) {
        return open(inner -> new Block.Fold(id, heading, badges, open, inner));
    }

    /** Detail that text and Markdown leave out. The writer runs only for HTML, since charts read every trial. */
    public Content htmlOnly(Consumer<Content> writer) {
        return add(new Block.HtmlOnly(writer));
    }

    public Content say(Tone tone, List<String> sentences) {
        return add(new Block.Sentences(tone, sentences));
    }

    public Content say(Tone tone, String sentence) {
        return say(tone, List.of(sentence));
    }

    public Content code(String caption, String text) {
        return add(new Block.Code(caption, text));
    }

    public Content pairs(Map<String, String> values) {
        return add(new Block.Pairs(values));
    }

    public Content chart(String caption, Drawing drawing) {
        return add(new Block.Chart(caption, drawing));
    }

    public Content flame(Block.Flame flame) {
        return add(flame);
    }

    /** Adds a table with a row for each item. Its columns are added through the result. */
    public <T> TableBuilder<T> table(List<T> items) {
        return table(items, false);
    }

    public <T> TableBuilder<T> table(List<T> items, boolean heatmap) {
        List<Block.Column> columns = new ArrayList<>();
        add(new Block.Table(Collections.unmodifiableList(columns), heatmap));
        return new TableBuilder<>(items.stream().map(Optional::of).toList(), row -> false, columns, false);
    }

    private Content open(Function<List<Block>, Block> container) {
        Content inner = new Content();
        add(container.apply(inner.blocks()));
        return inner;
    }

    private Content add(Block block) {
        blocks.add(block);
        return this;
    }
}

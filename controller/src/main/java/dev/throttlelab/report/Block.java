package dev.throttlelab.report;

import java.util.List;

/** A part of a page, before it is laid out as text or Markdown. Its strings are raw: the layout makes them safe. */
sealed interface Block {
    /** The title of a page, or of a part that could be one. */
    record Heading(String text) implements Block {}

    /** Sentences, each a bullet; with none, the title is left out too. A title may be empty. */
    record Sentences(String title, List<String> items) implements Block {}

    /** Text to paste, which is never wrapped. */
    record Snippet(String text) implements Block {}

    /** A line break in a header is where a narrow layout may fold it. */
    record Table(String title, List<Column> columns) implements Block {
        int rows() {
            return columns.isEmpty() ? 0 : columns.get(0).cells().size();
        }
    }

    /** Figures align right, and words left. */
    record Column(String header, boolean figures, List<String> cells) {}
}

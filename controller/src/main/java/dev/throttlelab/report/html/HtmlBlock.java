package dev.throttlelab.report.html;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * One part of a page. Each kind is rendered by the template of its name, which escapes every text in it. The kinds are
 * public only so that templates can read them.
 */
interface HtmlBlock {
    default String html() {
        return Assets.fill(getClass().getSimpleName().toLowerCase(Locale.ROOT), this);
    }

    /** A part of the page under a main heading. */
    record Section(String id, String heading, List<HtmlBlock> blocks) implements HtmlBlock {
        /** Without scripts such a section would be a heading over nothing, so it is hidden. */
        public boolean onlyCharts() {
            return blocks.stream().allMatch(Section::servesCharts);
        }

        private static boolean servesCharts(HtmlBlock block) {
            if (block instanceof Columns columns) {
                return columns.blocks().stream().allMatch(Section::servesCharts);
            }
            return block instanceof Chart || (block instanceof Prose prose && prose.voice() == Voice.ASIDE);
        }
    }

    /** A part of a section under a lesser heading. */
    record Group(String heading, List<HtmlBlock> blocks) implements HtmlBlock {}

    /** Blocks side by side, or one under another where the window is narrow. */
    record Columns(List<HtmlBlock> blocks) implements HtmlBlock {}

    /** Blocks that a reader unfolds, with a few words that show while they are folded. */
    record Fold(String id, String heading, List<HtmlTable.Entry> brief, boolean open, List<HtmlBlock> blocks)
            implements HtmlBlock {}

    /** A paragraph for each sentence, and nothing at all without any. */
    record Prose(Voice voice, List<String> sentences) implements HtmlBlock {
        Prose(Voice voice, String sentence) {
            this(voice, List.of(sentence));
        }

        @Override
        public String html() {
            return sentences.isEmpty() ? "" : HtmlBlock.super.html();
        }
    }

    /** How loudly prose is set. */
    enum Voice {
        FINDINGS,
        PLAIN,
        ASIDE,
        WARNINGS,
        PROBLEMS,
        BANNER;

        public String style() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Text to copy. */
    record Code(String caption, String text) implements HtmlBlock {}

    /** Named values, in the map's order. */
    record Pairs(Map<String, String> values) implements HtmlBlock {
        public List<Map.Entry<String, String>> pairs() {
            return values.entrySet().stream()
                    .map(pair -> Map.entry(pair.getKey(), pair.getValue()))
                    .toList();
        }
    }
}

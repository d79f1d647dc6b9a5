package dev.throttlelab.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes users' text safe to print in a terminal, and measures and wraps it. */
public final class TerminalText {
    /** Control characters, line separators, direction overrides, unpaired surrogates and non-characters. */
    private static final Pattern UNSAFE =
            Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069\\uFFFE\\uFFFF]");

    private static final Pattern NO_WIDTH = Pattern.compile("[\\p{Mn}\\p{Me}\\p{Cf}]");

    /** East Asian scripts, full-width forms and emoji. */
    private static final Pattern WIDE = Pattern.compile("[\\u1100-\\u115F\\u2E80-\\uA4CF\\uA960-\\uA97F\\uAC00-\\uD7A3"
            + "\\uF900-\\uFAFF\\uFE10-\\uFE6F\\uFF00-\\uFF60\\uFFE0-\\uFFE6\\u231A-\\u23FF\\u2600-\\u27BF\\u2B00-\\u2B55"
            + "\\x{16FE0}-\\x{1B2FF}\\x{1F000}-\\x{1FAFF}\\x{20000}-\\x{3FFFD}]");

    /** After a space, or after a comma that is not inside a number. */
    private static final Pattern BREAK = Pattern.compile("(?<= )(?! )|(?<=,)(?![0-9 ])");

    /** Where to split a word that fits no line, so that a number in it stays whole. */
    private static final Pattern JOINT = Pattern.compile("(?<=[=/])|(?<=\\.)(?=\\p{L})");

    private TerminalText() {}

    /** The text on one line, with each character that could move the cursor or restyle the screen escaped. */
    public static String line(String text) {
        return UNSAFE.matcher(text.replace('\t', ' ')).replaceAll(TerminalText::escape);
    }

    /** As {@link #line}, but line breaks stay. */
    public static String lines(String text) {
        return text.lines().map(TerminalText::line).collect(Collectors.joining("\n"));
    }

    /** A replacement that shows the matched character as JSON would. */
    private static String escape(MatchResult found) {
        return String.format(Locale.ROOT, "\\\\u%04x", (int) found.group().charAt(0));
    }

    /** In terminal columns. */
    public static int width(String text) {
        return text.codePoints().map(TerminalText::width).sum();
    }

    /** The fewest columns into which the text wraps with every word whole. */
    public static int widestWord(String text) {
        return BREAK.splitAsStream(text)
                .mapToInt(word -> width(word.stripTrailing()))
                .max()
                .orElse(0);
    }

    /** Breaks a line into lines of at most {@code columns}. Only a word that is too long for a line is split. */
    public static List<String> wrap(String line, int columns) {
        List<String> lines = new ArrayList<>();
        StringBuilder current = new StringBuilder();
        int used = 0;
        List<String> words = BREAK.splitAsStream(line)
                .flatMap(word -> width(word.stripTrailing()) > columns ? JOINT.splitAsStream(word) : Stream.of(word))
                .toList();
        for (String word : words) {
            boolean starts = true;
            for (int character : word.codePoints().toArray()) {
                int needed = starts ? width(word.stripTrailing()) : width(character);
                if (used > 0 && character != ' ' && used + needed > columns) {
                    lines.add(current.toString().stripTrailing());
                    current.setLength(0);
                    used = 0;
                }
                current.appendCodePoint(character);
                used += width(character);
                starts = false;
            }
        }
        lines.add(current.toString().stripTrailing());
        return lines;
    }

    private static int width(int character) {
        if (character < 0x300) {
            return 1;
        }
        String text = Character.toString(character);
        return NO_WIDTH.matcher(text).matches() ? 0 : WIDE.matcher(text).matches() ? 2 : 1;
    }
}

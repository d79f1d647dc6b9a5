package dev.throttlelab.bench;

import java.text.NumberFormat;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints a Markdown table a row at a time. */
final class MarkdownTable {
    MarkdownTable(String... headings) {
        System.out.println();
        row((Object[]) headings);
        System.out.println("|---" + "|--:".repeat(headings.length - 1) + "|");
    }

    void row(Object... cells) {
        System.out.println(Stream.of(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
    }

    static String number(double value, int decimals) {
        NumberFormat format = NumberFormat.getInstance(Locale.US);
        format.setMinimumFractionDigits(decimals);
        format.setMaximumFractionDigits(decimals);
        return format.format(value);
    }

    /** How far a value is from what it should be, with its sign. */
    static String off(double value, double truth) {
        return String.format(Locale.US, "%+.1f%%", 100 * (value / truth - 1));
    }
}

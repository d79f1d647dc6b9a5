package dev.throttlelab.report.document;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One value in a table. Only HTML uses more than its text.
 *
 * @param style class names from the style sheets
 * @param order the number that it sorts by; null to sort by text
 * @param link the id of the block that it links to
 */
public record Entry(
        String text,
        String style,
        @Nullable Double order,
        @Nullable String link) {
    public static Entry text(String text, String style) {
        return new Entry(text, style, null, null);
    }

    public static Entry figure(String text, double value) {
        return new Entry(text, "", value, null);
    }

    public static Entry number(Number value) {
        return figure(FigureFormats.number(value), value.doubleValue());
    }

    public Entry styled(String more) {
        return new Entry(text, (style + " " + more).strip(), order, link);
    }

    /** The text in pieces between which a line may break: a cell's id has commas but no spaces. */
    public List<String> pieces() {
        return List.of(text.split("(?<=,)(?=\\p{L})", -1));
    }
}

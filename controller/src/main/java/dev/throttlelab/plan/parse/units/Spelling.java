package dev.throttlelab.plan.parse.units;

import java.text.Normalizer;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Matches words across spellings, and suggests the word that a misspelt one was meant to be. */
public final class Spelling {
    /** What {@link #quote} makes of a long text. */
    public static final Pattern CUT_QUOTE = Pattern.compile("'.{77}\\.\\.\\.'");

    private static final Pattern SEPARATORS = Pattern.compile("[-_ ]");
    private static final Pattern DASHES = Pattern.compile("[\\u2010-\\u2013\\u2212]");
    private static final LevenshteinDistance DISTANCE = new LevenshteinDistance(3);

    private Spelling() {}

    /** Converts to lower case, and replaces full-width digits, unusual spaces and dashes by their ASCII forms. */
    public static String normalize(String text) {
        return DASHES.matcher(Normalizer.normalize(text, Normalizer.Form.NFKC))
                .replaceAll("-")
                .strip()
                .toLowerCase(Locale.ROOT);
    }

    /** The same for {@code readyTimeout}, {@code ready-timeout} and {@code READY_TIMEOUT}. */
    public static String fold(String word) {
        return SEPARATORS.matcher(normalize(word)).replaceAll("");
    }

    public static Optional<String> match(String word, Collection<String> known) {
        String folded = fold(word);
        return known.stream()
                .filter(candidate -> fold(candidate).equals(folded))
                .findFirst();
    }

    public static Optional<String> nearest(String word, Collection<String> known) {
        String folded = fold(word);
        ToLongFunction<String> distance = candidate -> {
            String other = fold(candidate);
            int edits = DISTANCE.apply(folded, other);
            if (edits >= 0 && edits <= (Math.max(folded.length(), other.length()) + 2) / 3) {
                return edits;
            }
            return folded.length() > 2 && (other.contains(folded) || folded.startsWith(other)) ? 4 : Long.MAX_VALUE;
        };
        return known.stream()
                .filter(candidate -> distance.applyAsLong(candidate) < Long.MAX_VALUE)
                .min(Comparator.comparingLong(distance));
    }

    /** The likely fix for a word that is not among those known. */
    public static String suggest(String word, Collection<String> known) {
        return nearest(word, known)
                .map(near -> "did you mean " + near + "?")
                .orElse("choose from " + String.join(", ", known));
    }

    /** A user's text for a message: quoted, on one line, and cut short. */
    public static String quote(String text) {
        return "'" + StringUtils.abbreviate(text.replaceAll("\\p{Cntrl}", " "), 80) + "'";
    }
}

package dev.throttlelab.starter.recording;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a regular expression that finds a value in a body by the words around it, and holds no other value. */
final class ValuePattern {
    private static final int MAX_PLACES = 20;
    private static final int MAX_WORDS = 4;
    private static final int REACH = 80;
    private static final Pattern WORD = Pattern.compile("[\\w-]+");
    private static final Pattern PIECE = Pattern.compile("[\\w-]+|\\s+|.");

    private ValuePattern() {}

    /**
     * The shortest whose first match is the value, preferring one that has the name.
     *
     * @param lead what must be directly before the value
     */
    static Optional<String> find(String body, String lead, String value, String name) {
        // Templates write the plus of Base64 as a reference, which the driver decodes.
        return Stream.of("+", "&#43;", "&#x2B;")
                .map(plus -> value.replace("+", plus))
                .distinct()
                .flatMap(spelled -> findSpelled(body, lead, spelled, name).stream())
                .findFirst();
    }

    private static Optional<String> findSpelled(String body, String lead, String value, String name) {
        return Pattern.compile(
                        "(?<![\\w-])" + Pattern.quote(lead) + "(" + Pattern.quote(value) + ")(?=[\"'<>&;/?#\\\\\\s]|$)")
                .matcher(body)
                .results()
                .limit(MAX_PLACES)
                .flatMap(place -> candidates(body, place.start(1), place.end(1)))
                .distinct()
                .sorted(Comparator.comparing((String pattern) -> !pattern.contains(name))
                        .thenComparing(pattern -> !Credentials.isCredential(pattern, value))
                        .thenComparingInt(String::length))
                .filter(pattern -> {
                    Matcher first = Pattern.compile(pattern).matcher(body);
                    return first.find() && first.group(1).equals(value);
                })
                .findFirst();
    }

    /** The surroundings stay within the value's tag, or the one that holds it, and its line. */
    private static Stream<String> candidates(String body, int start, int end) {
        String before = body.substring(Math.max(0, start - REACH), start).replaceFirst("(?s).*[<\n,]", "");
        String after = body.substring(end, Math.min(body.length(), end + REACH)).replaceFirst("(?s)[>\r\n,].*", "");
        String group =
                "([^" + (after.isEmpty() || after.charAt(0) <= ' ' ? "\\s>" : escaped(after.substring(0, 1))) + "]+)";
        int[] starts =
                WORD.matcher(before).results().mapToInt(MatchResult::start).toArray();
        int[] ends = IntStream.concat(
                        IntStream.of(0), WORD.matcher(after).results().limit(2).mapToInt(MatchResult::end))
                .toArray();
        return IntStream.of(starts)
                .skip(Math.max(0, starts.length - MAX_WORDS))
                .boxed()
                .flatMap(from -> IntStream.of(ends)
                        .mapToObj(to -> escaped(before.substring(from)) + group + escaped(after.substring(0, to))));
    }

    /** Easier to read in a plan than what {@link Pattern#quote} writes. */
    static String literal(String text) {
        return text.replaceAll("[\\\\^$.|?*+()\\[\\]{}]", "\\\\$0");
    }

    /** A word with a digit may differ from one response to the next. */
    private static String escaped(String text) {
        return PIECE.matcher(text).replaceAll(found -> {
            String piece = found.group();
            String pattern = piece.isBlank() ? "\\s+" : piece.matches(".*\\d.*") ? "[\\w-]+" : literal(piece);
            return Matcher.quoteReplacement(pattern);
        });
    }
}

package dev.throttlelab.plan;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code {{name}}} places in a request, which a driver fills from values and captures. */
final class Templates {
    private static final String NAME = "[\\p{L}_][\\p{L}\\p{M}\\p{N}_-]*";

    static final Pattern PLACE = Pattern.compile("\\{\\{ *(" + NAME + ") *}}");
    static final Shape<String> VARIABLE = Shapes.matching(NAME, "letters, digits, _ and -, starting with a letter");

    private Templates() {}

    /** The text with no spaces inside its places. */
    static String tidy(String text) {
        return PLACE.matcher(text).replaceAll("{{$1}}");
    }

    static Stream<String> names(String text) {
        return PLACE.matcher(text).results().map(place -> place.group(1));
    }
}

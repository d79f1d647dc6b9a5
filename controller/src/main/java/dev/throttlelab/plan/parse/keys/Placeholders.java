package dev.throttlelab.plan.parse.keys;

import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code {{name}}} places in a request, which a driver fills from values and captures. */
public final class Placeholders {
    private static final String NAME = "[\\p{L}_][\\p{L}\\p{M}\\p{N}_-]*";

    static final Pattern PLACE = Pattern.compile("\\{\\{ *(" + NAME + ") *}}");
    static final ValueType<String> VARIABLE =
            ValueTypes.matching(NAME, "letters, digits, _ and -, starting with a letter");

    private Placeholders() {}

    /** The text with no spaces inside its places. */
    static String tidy(String text) {
        return PLACE.matcher(text).replaceAll("{{$1}}");
    }

    public static Stream<String> names(String text) {
        return PLACE.matcher(text).results().map(place -> place.group(1));
    }
}

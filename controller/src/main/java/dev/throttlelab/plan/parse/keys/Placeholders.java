package dev.throttlelab.plan.parse.keys;

import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code {{name}}} placeholders in a request, which a driver fills from values and captures. */
public final class Placeholders {
    private static final String NAME = "[\\p{L}_][\\p{L}\\p{M}\\p{N}_-]*";

    static final Pattern PATTERN = Pattern.compile("\\{\\{ *(" + NAME + ") *}}");
    static final ValueType<String> VARIABLE =
            ValueTypes.matching(NAME, "letters, digits, _ and -, starting with a letter");

    private Placeholders() {}

    /** Removes the spaces inside placeholders. */
    static String normalize(String text) {
        return PATTERN.matcher(text).replaceAll("{{$1}}");
    }

    public static Stream<String> names(String text) {
        return PATTERN.matcher(text).results().map(match -> match.group(1));
    }
}

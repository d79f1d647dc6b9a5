package dev.throttlelab.api.load;

import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The syntax of the placeholders in a request, which a driver fills from values and captures: {@code {{name}}}, and
 * {@code {{name.column}}} for a table. Four opening braces stand for two.
 */
public final class Placeholders {
    public static final String NAME = "[\\p{L}_][\\p{L}\\p{M}\\p{N}_-]*";

    /** Group 1 is the name with its column, and null for the four braces. */
    public static final Pattern PATTERN = Pattern.compile(
            "\\{\\{(?:\\{\\{| *(" + NAME + "(?:\\.[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_ ./()-]{0,200}?)?) *}})");

    private Placeholders() {}

    /** Removes the spaces around the names of placeholders. */
    public static String normalize(String text) {
        return PATTERN.matcher(text).replaceAll(found -> found.group(1) == null ? "$0" : "{{$1}}");
    }

    public static Stream<String> names(String text) {
        return PATTERN.matcher(text).results().map(match -> match.group(1)).filter(Objects::nonNull);
    }

    /** A placeholder's name without its column. */
    public static String variable(String name) {
        return name.contains(".") ? name.substring(0, name.indexOf('.')) : name;
    }
}

package dev.throttlelab.api.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Where in a response a variable's value is found.
 *
 * @param where a JSON pointer, a header's name, or a regular expression whose first group is the value
 * @param part a regular expression whose first group is the wanted part of a header, or null for all of it
 */
public record Capture(Kind kind, String where, @Nullable String part) {
    /** The kind of failure of a step whose capture found nothing. */
    public static final String FAILURE = "capture";

    /** A driver counts such a step under this prefix and the variable's name. */
    public static final String FAILURE_PREFIX = FAILURE + ": ";

    public enum Kind {
        JSON,
        HEADER,
        PATTERN
    }

    public Capture(Kind kind, String where) {
        this(kind, where, null);
    }

    /** Whether the value is a whole {@code Location}, which a later step can take as its path. */
    public boolean takesLocation() {
        return kind == Kind.HEADER && part == null && where.equalsIgnoreCase("Location");
    }

    /** A JSON pointer if it starts with a slash, and otherwise a header's name. */
    public static Capture of(String source) {
        return new Capture(source.startsWith("/") ? Kind.JSON : Kind.HEADER, source);
    }
}

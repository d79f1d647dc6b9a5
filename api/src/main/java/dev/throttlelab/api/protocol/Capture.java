package dev.throttlelab.api.protocol;

/**
 * Where in a response a variable's value is found.
 *
 * @param where a JSON pointer, a header's name, or a regular expression whose first group is the value
 */
public record Capture(Kind kind, String where) {
    /** The kind of failure of a step whose capture found nothing. */
    public static final String FAILURE = "capture";

    /** A driver counts such a step under this prefix and the variable's name. */
    public static final String FAILURE_PREFIX = FAILURE + ": ";

    public enum Kind {
        JSON,
        HEADER,
        PATTERN
    }

    /** A JSON pointer if it starts with a slash, and otherwise a header's name. */
    public static Capture of(String source) {
        return new Capture(source.startsWith("/") ? Kind.JSON : Kind.HEADER, source);
    }
}

package dev.throttlelab.api.protocol;

/**
 * One thing that a response must have to count as a success.
 *
 * @param where a JSON pointer or a header's name; empty for {@code CONTAINS}
 * @param expected with placeholders, and for {@code JSON} a JSON text; it may hold secrets
 * @param label how reports name the check, without secrets
 */
public record ResponseCheck(Kind kind, String where, String expected, String label) {
    /** The kind of failure that a miss is. */
    public static final String FAILURE = "check";

    /** A driver counts a miss under this prefix and the check's label. */
    public static final String FAILURE_PREFIX = FAILURE + ": ";

    public enum Kind {
        HEADER,
        CONTAINS,
        JSON
    }

    @Override
    public String toString() {
        return label;
    }
}

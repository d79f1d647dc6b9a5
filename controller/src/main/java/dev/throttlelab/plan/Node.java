package dev.throttlelab.plan;

import java.util.List;

/** A plan as written, with aliases and merge keys resolved and every scalar still text. */
sealed interface Node {
    Origin origin();

    /**
     * One value.
     *
     * @param plain whether it was written without quotes
     * @param tight whether only a comma, with no space, parts it from the item before it
     */
    record Scalar(String text, boolean plain, boolean tight, Origin origin) implements Node {
        static Scalar of(String text, Origin origin) {
            return new Scalar(text, true, false, origin);
        }

        boolean isNull() {
            return plain && (text.isEmpty() || text.equals("~") || text.equalsIgnoreCase("null"));
        }
    }

    /** A list. */
    record Sequence(List<Node> items, Origin origin) implements Node {}

    /** A map, in the order written. Where it merges others, each of their fields is there and marked. */
    record Mapping(List<Field> fields, Origin origin) implements Node {}

    /** A key with its value. A {@code merged} one gives way to any other of its name. */
    record Field(String name, Node value, boolean merged, Origin origin) {}
}

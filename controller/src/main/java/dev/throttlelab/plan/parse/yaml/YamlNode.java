package dev.throttlelab.plan.parse.yaml;

import java.util.List;

/** A plan as written, with aliases and merge keys resolved and every scalar still text. */
public sealed interface YamlNode {
    SourceLocation origin();

    /**
     * One value.
     *
     * @param plain whether it was written without quotes
     * @param afterBareComma whether only a comma, with no space, separates it from the previous item
     */
    record Scalar(String text, boolean plain, boolean afterBareComma, SourceLocation origin) implements YamlNode {
        public static Scalar of(String text, SourceLocation origin) {
            return new Scalar(text, true, false, origin);
        }

        public boolean isNull() {
            return plain && (text.isEmpty() || text.equals("~") || text.equalsIgnoreCase("null"));
        }
    }

    record Sequence(List<YamlNode> items, SourceLocation origin) implements YamlNode {}

    /** A map, in the order written. Where it merges others, each of their fields is there and marked. */
    record Mapping(List<Field> fields, SourceLocation origin) implements YamlNode {}

    /** A key with its value. A {@code merged} one is overridden by any other of the same name. */
    record Field(String name, YamlNode value, boolean merged, SourceLocation origin) {}
}

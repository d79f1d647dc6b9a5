package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.Set;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * One row of a {@link KeyTable}.
 *
 * @param name the full key, in which {@code *} stands for a name that the user chooses
 * @param fallback the default, as a plan would write it
 * @param kinds the kinds of target that it belongs to
 */
public record Key<T>(
        String name, ValueType<T> shape, @Nullable String fallback, Set<TargetKind> kinds, String help) {
    /** Whether it is a setting of a cell, and so may be an axis. */
    public static boolean isOfCell(String name) {
        return name.startsWith("target.")
                || name.startsWith("limits.")
                || name.startsWith("load.")
                || name.startsWith("lab.");
    }

    /** Reads canonical text, in which no variable is left to expand. */
    public ParsedValue<T> parse(String text) {
        return shape.reader()
                .read(name, new YamlNode.Scalar(text, false, false, SourceLocation.DEFAULT), ParseContext.ofStored());
    }

    public boolean takesAxis() {
        return isOfCell(name) && shape.form() != ValueType.Form.LIST;
    }

    /** This key with its first {@code *} filled in. */
    public Key<T> named(String chosen) {
        return new Key<>(name.replaceFirst("\\*", Matcher.quoteReplacement(chosen)), shape, fallback, kinds, help);
    }
}

package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import org.jspecify.annotations.Nullable;

/**
 * What a key was set to.
 *
 * @param typed null for a word such as {@code none}, and when invalid
 * @param text canonical, and free of secrets
 * @param isInvalid whether it could not be read; that has been reported, and checks that need it are skipped
 */
public record ParsedValue<T>(@Nullable T typed, String text, SourceLocation origin, boolean isInvalid) {
    public static <T> ParsedValue<T> of(@Nullable T typed, String text, YamlNode node) {
        return new ParsedValue<>(typed, text, node.origin(), false);
    }

    public static <T> ParsedValue<T> invalid(SourceLocation origin) {
        return new ParsedValue<>(null, "?", origin, true);
    }
}

package dev.throttlelab.plan;

import org.jspecify.annotations.Nullable;

/**
 * What a key was set to.
 *
 * @param typed null for a word such as {@code none}, and when broken
 * @param text canonical, and free of secrets
 * @param isBroken whether it could not be read; that has been reported, and checks that need it are skipped
 */
record Value<T>(@Nullable T typed, String text, Origin origin, boolean isBroken) {
    static <T> Value<T> of(@Nullable T typed, String text, Node node) {
        return new Value<>(typed, text, node.origin(), false);
    }

    static <T> Value<T> broken(Origin origin) {
        return new Value<>(null, "?", origin, true);
    }
}

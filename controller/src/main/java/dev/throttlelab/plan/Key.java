package dev.throttlelab.plan;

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
record Key<T>(String name, Shape<T> shape, @Nullable String fallback, Set<Kind> kinds, String help) {
    /** Whether it is a setting of a cell, and so may be an axis. */
    static boolean isOfCell(String name) {
        return name.startsWith("target.")
                || name.startsWith("limits.")
                || name.startsWith("load.")
                || name.startsWith("lab.");
    }

    boolean takesAxis() {
        return isOfCell(name) && shape.form() != Shape.Form.LIST;
    }

    /** This key with its first {@code *} filled in. */
    Key<T> named(String chosen) {
        return new Key<>(name.replaceFirst("\\*", Matcher.quoteReplacement(chosen)), shape, fallback, kinds, help);
    }
}

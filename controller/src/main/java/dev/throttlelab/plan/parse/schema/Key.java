package dev.throttlelab.plan.parse.schema;

import java.util.Set;
import java.util.regex.Matcher;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * One row of a {@link KeyTable}.
 *
 * @param name the full key, in which {@code *} stands for a name that the user chooses
 * @param defaultText the default, as a plan would write it
 * @param kinds the kinds of target that it belongs to
 */
public record Key<T>(
        String name, ValueType<T> type, @Nullable String defaultText, Set<TargetKind> kinds, String help) {
    /** Whether the key is a setting of a cell, and so may be an axis. */
    public static boolean isCellSetting(String name) {
        return Strings.CS.startsWithAny(name, "target.", "limits.", "load.", "lab.", "contention", "profile");
    }

    public boolean takesAxis() {
        return isCellSetting(name) && type.form() != ValueType.Form.LIST;
    }

    /** This key with its first {@code *} filled in. */
    public Key<T> named(String chosen) {
        return new Key<>(name.replaceFirst("\\*", Matcher.quoteReplacement(chosen)), type, defaultText, kinds, help);
    }
}

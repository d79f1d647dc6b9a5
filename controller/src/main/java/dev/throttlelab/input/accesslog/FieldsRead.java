package dev.throttlelab.input.accesslog;

import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Collects which fields of a log were read, in words for the report. It holds names and units, and no values. */
final class FieldsRead {
    private static final int MAX_VARIANTS = 4;

    private record Use(Field field, @Nullable Object detail) {}

    private final Set<String> sources = new LinkedHashSet<>();
    private final Map<Role, Set<String>> words = new EnumMap<>(Role.class);
    private final Map<Role, Use> last = new EnumMap<>(Role.class);

    void source(String source) {
        sources.add(source);
    }

    /** {@code detail} is a time's stamp or a duration's unit. */
    void add(@Nullable Field field, @Nullable Object detail) {
        if (field == null) {
            return;
        }
        Use before = last.get(field.role());
        if (before != null && before.field().name().equals(field.name()) && before.detail() == detail) {
            return;
        }
        last.put(field.role(), new Use(field, detail));
        Set<String> variants = words.computeIfAbsent(field.role(), role -> new LinkedHashSet<>());
        if (variants.size() < MAX_VARIANTS) {
            variants.add((field.role() == Role.PHASE ? "the sum of the processing times" : field.name())
                    + (detail == null ? "" : detail instanceof Unit ? " in " : " at ")
                    + (detail == null ? "" : detail.toString().toLowerCase(Locale.ROOT)));
        }
    }

    /** Such as {@code CSV: time from time at arrival, duration from duration in s}. */
    String describe() {
        return String.join(" and ", sources) + ": "
                + words.entrySet().stream()
                        .map(role -> noun(role.getKey()) + " from " + String.join(" or ", role.getValue()))
                        .collect(Collectors.joining(", "));
    }

    private static String noun(Role role) {
        return switch (role) {
            case PHASE -> "duration";
            case TARGET -> "path";
            default -> role.name().toLowerCase(Locale.ROOT);
        };
    }
}

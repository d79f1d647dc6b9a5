package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that a map may hold, with the sections that their dots imply. Filled once, as its holder's class loads. */
public final class KeyTable {
    static final String ANY = "*";

    /** Where a written key leads: the table's {@code pattern} for it, and its full {@code name}. */
    public record Place(String pattern, String name) {
        public static final Place ROOT = new Place("", "");

        Place child(String patternPart, String namePart) {
            return new Place(join(pattern, patternPart), join(name, namePart));
        }
    }

    private final Map<String, Key<?>> keys = new LinkedHashMap<>();
    private final Map<String, Set<String>> children = new LinkedHashMap<>();
    private final Map<String, ValueType<String>> nameRules = new HashMap<>();
    private final Settings defaults = new Settings();

    public static String join(String section, String key) {
        return section.isEmpty() ? key : section + "." + key;
    }

    public <T> Key<T> add(String name, ValueType<T> shape, @Nullable String fallback, String help) {
        return add(name, shape, fallback, Set.of(TargetKind.values()), help);
    }

    public <T> Key<T> add(
            String name, ValueType<T> shape, @Nullable String fallback, Set<TargetKind> kinds, String help) {
        Key<T> key = new Key<>(name, shape, fallback, kinds, help);
        keys.put(name, key);
        String section = "";
        for (String part : name.split("\\.", -1)) {
            children.computeIfAbsent(section, unused -> new LinkedHashSet<>()).add(part);
            section = join(section, part);
        }
        if (fallback != null) {
            defaults.put(name, key.parse(fallback));
        }
        return key;
    }

    /** Says what the names that users choose in a section must look like. */
    public void names(String section, ValueType<String> rule) {
        nameRules.put(section, rule);
    }

    public Collection<Key<?>> keys() {
        return keys.values();
    }

    public @Nullable Key<?> key(String pattern) {
        return keys.get(pattern);
    }

    /** Empty unless the pattern is a section. */
    Set<String> children(String pattern) {
        return children.getOrDefault(pattern, Set.of());
    }

    /** Not to be changed. */
    public Settings defaults() {
        return defaults;
    }

    /** Whether a section may be a list of maps, each of which is one point of an axis. */
    boolean takesCombinations(String pattern) {
        return pattern.equals("limits") || (keys.containsKey(pattern) && children.containsKey(pattern));
    }

    /** Follows a key, dotted or not and in any spelling, from a section. Throws for one that is not known. */
    public Place locate(Place section, String written) {
        Set<String> known = children(section.pattern());
        if (known.isEmpty()) {
            throw new BadPlanException(section.name() + " has no keys to set one by one; set it whole");
        }
        int dot = written.indexOf('.');
        String head = dot < 0 ? written : written.substring(0, dot);
        Optional<String> fixed = Spelling.among(head, known).filter(key -> !key.equals(ANY));
        if (fixed.isEmpty() && !known.contains(ANY)) {
            throw new BadPlanException(
                    "unknown key " + Spelling.quote(join(section.name(), head)) + "; " + advice(head, known));
        }
        if (fixed.isEmpty() && keys.containsKey(join(section.pattern(), ANY))) {
            return chosen(section, written);
        }
        Place place = fixed.map(key -> section.child(key, key)).orElseGet(() -> chosen(section, head));
        return dot < 0 ? place : locate(place, written.substring(dot + 1));
    }

    private Place chosen(Place section, String name) {
        ValueType<String> rule = nameRules.get(section.pattern());
        YamlNode.Scalar written = new YamlNode.Scalar(name, false, false, SourceLocation.DEFAULT);
        try {
            return section.child(
                    ANY,
                    rule == null
                            ? name
                            : rule.reader()
                                    .read(name, written, ParseContext.ofStored())
                                    .text());
        } catch (BadPlanException e) {
            throw new BadPlanException(section.name() + ": the name " + e.getMessage());
        }
    }

    private String advice(String written, Set<String> known) {
        if (written.contains(":") || written.contains("=")) {
            return "write a colon and a space between a key and its value";
        }
        String folded = Spelling.fold(written);
        return Stream.concat(keys.keySet().stream(), children.keySet().stream())
                .filter(key -> !key.contains(ANY)
                        && Spelling.fold(key.substring(key.lastIndexOf('.') + 1))
                                .equals(folded))
                .findFirst()
                .map(key -> "did you mean " + key + "? Check the indentation")
                .orElseGet(() -> Spelling.advice(written, known));
    }
}

package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The keys that a map may hold, with the sections that their dots imply. It is filled once, during class loading. */
public final class KeyTable {
    static final String ANY = "*";

    /** A resolved key or section: its {@code pattern} in the table, such as {@code target.env.*}, and its full name. */
    record KeyPath(String pattern, String name) {
        static final KeyPath ROOT = new KeyPath("", "");

        KeyPath child(String patternPart, String namePart) {
            return new KeyPath(join(pattern, patternPart), join(name, namePart));
        }
    }

    /** The keys of a table that apply to the same kinds of target. */
    public record Scope(KeyTable table, Set<TargetKind> kinds) {
        public <T> Declaration<T> key(String name, ValueType<T> type) {
            return key(name, type, null);
        }

        public <T> Declaration<T> key(String name, ValueType<T> type, @Nullable String defaultText) {
            return help -> table.add(new Key<>(name, type, defaultText, kinds, help));
        }
    }

    /** A key that joins its table once it has a description. */
    public interface Declaration<T> {
        Key<T> help(String description);
    }

    private final Map<String, Key<?>> keys = new LinkedHashMap<>();
    private final Map<String, Set<String>> children = new LinkedHashMap<>();
    private final Map<String, ValueType<String>> nameRules = new HashMap<>();
    private final Map<String, String> adviceByName = new HashMap<>();
    private final Settings defaults = new Settings();

    public static String join(String section, String key) {
        return section.isEmpty() ? key : section + "." + key;
    }

    /** Declares keys for these kinds of target, or with none given, for every kind. */
    public Scope scope(TargetKind... kinds) {
        return new Scope(this, Set.of(kinds.length == 0 ? TargetKind.values() : kinds));
    }

    /** Declares keys for stacks, and for these other kinds of target. */
    public Scope withStacks(TargetKind... others) {
        return scope(
                Stream.concat(Stream.of(others), Stream.of(TargetKind.values()).filter(TargetKind::isStack))
                        .toArray(TargetKind[]::new));
    }

    /** Declares keys for the kinds of target that take a load. */
    public Scope underLoad() {
        return withStacks(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND, TargetKind.URL);
    }

    /** Adds the keys that another table has so far, with its rules for names. */
    public void addAll(KeyTable other) {
        other.keys().forEach(this::add);
        nameRules.putAll(other.nameRules);
    }

    public <T> Key<T> add(Key<T> key) {
        keys.put(key.name(), key);
        String section = "";
        for (String part : key.name().split("\\.", -1)) {
            children.computeIfAbsent(section, unused -> new LinkedHashSet<>()).add(part);
            section = join(section, part);
        }
        if (key.defaultText() != null) {
            defaults.put(key.name(), key.type().parse(key.defaultText()));
        }
        return key;
    }

    /** Sets the rule for the names that users choose in a section. */
    public void names(String section, ValueType<String> rule) {
        nameRules.put(section, rule);
    }

    /** Sets what to say of a key that this table lacks, and that users may expect in it. */
    public void advise(String key, String advice) {
        adviceByName.put(Spelling.fold(StringUtils.substringBefore(key, '.')), advice);
    }

    public Collection<Key<?>> keys() {
        return keys.values();
    }

    public @Nullable Key<?> key(String pattern) {
        return keys.get(pattern);
    }

    /** The key for a full name, in which the user may have chosen parts; null if there is none. */
    public @Nullable Key<?> find(String name) {
        try {
            return keys.get(
                    keys.containsKey(name) ? name : locate(KeyPath.ROOT, name).pattern());
        } catch (BadPlanException unknown) {
            return null;
        }
    }

    /** Empty unless the pattern is a section. */
    Set<String> children(String pattern) {
        return children.getOrDefault(pattern, Set.of());
    }

    /** Callers must not change it. */
    public Settings defaults() {
        return defaults;
    }

    /** Whether a section may be a list of maps, each of which is one point of an axis. */
    boolean takesCombinations(String pattern) {
        return pattern.equals("limits") || (keys.containsKey(pattern) && children.containsKey(pattern));
    }

    /** Follows a key, dotted or not and in any spelling, from a section. Throws for one that is not known. */
    KeyPath locate(KeyPath section, String written) {
        Set<String> known = children(section.pattern());
        if (known.isEmpty()) {
            throw new BadPlanException(section.name() + " has no keys to set one by one; set it whole");
        }
        int dot = written.indexOf('.');
        String head = dot < 0 ? written : written.substring(0, dot);
        Optional<String> fixed = Spelling.match(head, known).filter(key -> !key.equals(ANY));
        if (fixed.isEmpty() && !known.contains(ANY)) {
            throw new BadPlanException(
                    "unknown key " + Spelling.quote(join(section.name(), head)) + "; " + suggest(head, known));
        }
        if (fixed.isEmpty() && keys.containsKey(join(section.pattern(), ANY))) {
            return userNamed(section, written);
        }
        KeyPath path = fixed.map(key -> section.child(key, key)).orElseGet(() -> userNamed(section, head));
        return dot < 0 ? path : locate(path, written.substring(dot + 1));
    }

    private KeyPath userNamed(KeyPath section, String name) {
        ValueType<String> rule = nameRules.get(section.pattern());
        try {
            return section.child(ANY, rule == null ? name : rule.parse(name).text());
        } catch (BadPlanException e) {
            throw new BadPlanException(section.name() + ": the name " + e.getMessage());
        }
    }

    private String suggest(String written, Set<String> known) {
        if (written.contains(":") || written.contains("=")) {
            return "write a colon and a space between a key and its value";
        }
        String folded = Spelling.fold(written);
        if (adviceByName.containsKey(folded)) {
            return adviceByName.get(folded);
        }
        return Stream.concat(keys.keySet().stream(), children.keySet().stream())
                .filter(key -> !key.contains(ANY)
                        && Spelling.fold(key.substring(key.lastIndexOf('.') + 1))
                                .equals(folded))
                .findFirst()
                .map(key -> "did you mean " + key + "? Check the indentation")
                .orElseGet(() -> Spelling.suggest(written, known));
    }
}

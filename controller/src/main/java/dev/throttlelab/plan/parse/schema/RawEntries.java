package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.schema.KeyTable.KeyPath;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import dev.throttlelab.plan.parse.yaml.YamlReader;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that a map sets, by full canonical name and in the order written, with their values still unread. */
public final class RawEntries {
    /** What is written under one name. */
    public sealed interface Entry {
        String name();

        SourceLocation origin();
    }

    /** One key. */
    public record Leaf(String name, Key<?> key, YamlNode node) implements Entry {
        @Override
        public SourceLocation origin() {
            return node.origin();
        }
    }

    /** A section written as a list of maps. */
    public record Combinations(String name, List<RawEntries> items, SourceLocation origin) implements Entry {}

    private final KeyTable table;
    private final String parent;
    private final ProblemList problems;
    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private boolean overridden;

    private RawEntries(KeyTable table, String parent, ProblemList problems) {
        this.table = table;
        this.parent = parent;
        this.problems = problems;
    }

    /** {@code parent} is the key that holds this map, or empty for a whole plan. */
    public static RawEntries of(KeyTable table, String parent, YamlNode map, ProblemList problems) {
        RawEntries entries = new RawEntries(table, parent, problems);
        entries.add(KeyPath.ROOT, map);
        return entries;
    }

    public Collection<Entry> all() {
        return entries.values();
    }

    /** Every key, those inside combinations too. */
    public List<Leaf> leaves() {
        return entries.values().stream()
                .flatMap(entry -> entry instanceof Combinations list
                        ? list.items().stream().flatMap(item -> item.leaves().stream())
                        : Stream.of((Leaf) entry))
                .toList();
    }

    /** Whether a {@code --set} changed this combination, which may have made it the same as another. */
    public boolean isOverridden() {
        return overridden;
    }

    /** Applies one {@code KEY=VALUE}. The key keeps its position, and an empty value removes it. */
    public void override(String assignment) {
        int equals = assignment.indexOf('=');
        String key = (equals < 0 ? assignment : assignment.substring(0, equals)).strip();
        SourceLocation origin = new SourceLocation("--set " + key, 0);
        if (equals < 0) {
            problems.add(origin, "there is no value; write KEY=VALUE, such as load.duration=5s");
            return;
        }
        KeyPath path = locate(KeyPath.ROOT, key, origin);
        YamlNode value = YamlReader.ofArgument(assignment.substring(equals + 1), origin.source(), problems);
        if (path != null) {
            RawEntries replacement = new RawEntries(table, parent, problems);
            if (!(value instanceof YamlNode.Scalar scalar && scalar.isNull())) {
                replacement.add(path, value);
            }
            replace(path.name(), replacement.entries);
        }
    }

    private void replace(String name, Map<String, Entry> replacement) {
        Map<String, Entry> before = new LinkedHashMap<>(entries);
        entries.clear();
        before.forEach((key, entry) -> {
            boolean inside = name.startsWith(key + ".");
            // Setting a key inside a section that is switched off switches it on.
            boolean isSwitch = inside
                    && table.takesCombinations(key)
                    && entry instanceof Leaf leaf
                    && leaf.node() instanceof YamlNode.Scalar;
            if (key.equals(name) || key.startsWith(name + ".")) {
                entries.putAll(replacement);
            } else if (!isSwitch || replacement.isEmpty()) {
                entries.put(key, entry);
            }
            if (inside && entry instanceof Combinations list) {
                list.items().forEach(item -> {
                    item.entries.remove(name);
                    item.overridden = true;
                });
            }
        });
        entries.putAll(replacement);
    }

    private void add(KeyPath path, YamlNode node) {
        Key<?> key = table.key(path.pattern());
        boolean isSection = !table.children(path.pattern()).isEmpty();
        if (isSection && node instanceof YamlNode.Mapping mapping) {
            if (key != null) {
                put(new Leaf(path.name(), key, YamlNode.Scalar.of("true", node.origin())));
            }
            addFields(path, mapping);
        } else if (table.takesCombinations(path.pattern())
                && node instanceof YamlNode.Sequence list
                && list.items().stream().anyMatch(YamlNode.Mapping.class::isInstance)) {
            List<RawEntries> items =
                    list.items().stream().map(item -> combination(path, item)).toList();
            put(new Combinations(path.name(), items, node.origin()));
        } else if (key != null) {
            put(new Leaf(path.name(), key, node));
        } else if (!isEmpty(path, node)) {
            String first = table.children(path.pattern()).iterator().next();
            problems.add(
                    node.origin(),
                    (path.name().isEmpty() ? "a plan" : KeyTable.join(parent, path.name()))
                            + " must be a map; write lines such as '" + (first.equals(KeyTable.ANY) ? "NAME" : first)
                            + ": ...', with a space after the colon");
        }
    }

    private static boolean isEmpty(KeyPath path, YamlNode node) {
        return node instanceof YamlNode.Scalar scalar
                && !path.equals(KeyPath.ROOT)
                && (scalar.isNull() || Spelling.fold(scalar.text()).equals("none"));
    }

    private RawEntries combination(KeyPath path, YamlNode item) {
        RawEntries combination = new RawEntries(table, parent, problems);
        if (item instanceof YamlNode.Sequence) {
            problems.add(item.origin(), path.name() + ": a list inside a list; write each combination as a map");
        } else {
            combination.add(path, item);
        }
        return combination;
    }

    private void addFields(KeyPath section, YamlNode.Mapping mapping) {
        boolean userNamed = table.children(section.pattern()).equals(Set.of(KeyTable.ANY));
        for (YamlNode.Field field :
                problems.distinctFields(mapping, userNamed ? UnaryOperator.identity() : Spelling::fold)) {
            // As in Compose, x- keys hold anchors; $schema is for editors.
            boolean ignored = parent.isEmpty()
                    && section.equals(KeyPath.ROOT)
                    && (Spelling.normalize(field.name()).startsWith("x-")
                            || field.name().equals("$schema"));
            KeyPath path = ignored ? null : locate(section, field.name(), field.origin());
            if (path != null) {
                add(path, field.value());
            }
        }
    }

    private @Nullable KeyPath locate(KeyPath section, String key, SourceLocation origin) {
        try {
            return table.locate(section, key);
        } catch (BadPlanException e) {
            problems.add(origin, (parent.isEmpty() ? "" : parent + ": ") + e.getMessage());
            return null;
        }
    }

    private void put(Entry entry) {
        Entry earlier = entries.putIfAbsent(entry.name(), entry);
        if (earlier != null) {
            problems.addRepeatedKey(entry.name(), entry.origin(), earlier.origin());
        }
    }
}

package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.schema.KeyTable.Place;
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
    /** What stands under one name. */
    public sealed interface Entry {}

    /** One key. */
    public record Leaf(String name, Key<?> key, YamlNode node) implements Entry {}

    /** A section written as a list of maps. */
    public record Combinations(String name, List<RawEntries> items, SourceLocation origin) implements Entry {}

    private final KeyTable table;
    private final String context;
    private final ProblemList problems;
    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private boolean overridden;

    private RawEntries(KeyTable table, String context, ProblemList problems) {
        this.table = table;
        this.context = context;
        this.problems = problems;
    }

    /** {@code context} is the key that holds this map, or empty for a whole plan. */
    public static RawEntries of(KeyTable table, String context, YamlNode map, ProblemList problems) {
        RawEntries entries = new RawEntries(table, context, problems);
        entries.add(Place.ROOT, map);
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

    /** Whether a {@code --set} reached into this combination, which may have made it the same as another. */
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
        Place place = locate(Place.ROOT, key, origin);
        YamlNode value = YamlReader.ofArgument(assignment.substring(equals + 1), origin.source(), problems);
        if (place != null) {
            RawEntries replacement = new RawEntries(table, context, problems);
            if (!(value instanceof YamlNode.Scalar scalar && scalar.isNull())) {
                replacement.add(place, value);
            }
            replace(place.name(), replacement.entries);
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

    private void add(Place place, YamlNode node) {
        Key<?> key = table.key(place.pattern());
        boolean isSection = !table.children(place.pattern()).isEmpty();
        if (isSection && node instanceof YamlNode.Mapping mapping) {
            if (key != null) {
                put(
                        place.name(),
                        new Leaf(place.name(), key, YamlNode.Scalar.of("true", node.origin())),
                        node.origin());
            }
            addFields(place, mapping);
        } else if (table.takesCombinations(place.pattern())
                && node instanceof YamlNode.Sequence list
                && list.items().stream().anyMatch(YamlNode.Mapping.class::isInstance)) {
            put(
                    place.name(),
                    new Combinations(
                            place.name(),
                            list.items().stream()
                                    .map(item -> combination(place, item))
                                    .toList(),
                            node.origin()),
                    node.origin());
        } else if (key != null) {
            put(place.name(), new Leaf(place.name(), key, node), node.origin());
        } else if (!isEmpty(place, node)) {
            String first = table.children(place.pattern()).iterator().next();
            problems.add(
                    node.origin(),
                    (place.name().isEmpty() ? "a plan" : KeyTable.join(context, place.name()))
                            + " must be a map; write lines such as '" + (first.equals(KeyTable.ANY) ? "NAME" : first)
                            + ": ...', with a space after the colon");
        }
    }

    private static boolean isEmpty(Place place, YamlNode node) {
        return node instanceof YamlNode.Scalar scalar
                && !place.equals(Place.ROOT)
                && (scalar.isNull() || Spelling.fold(scalar.text()).equals("none"));
    }

    private RawEntries combination(Place place, YamlNode item) {
        RawEntries combination = new RawEntries(table, context, problems);
        if (item instanceof YamlNode.Sequence) {
            problems.add(item.origin(), place.name() + ": a list inside a list; write each combination as a map");
        } else {
            combination.add(place, item);
        }
        return combination;
    }

    private void addFields(Place section, YamlNode.Mapping mapping) {
        boolean chosenNames = table.children(section.pattern()).equals(Set.of(KeyTable.ANY));
        for (YamlNode.Field field :
                problems.distinctFields(mapping, chosenNames ? UnaryOperator.identity() : Spelling::fold)) {
            // As in Compose, x- keys hold anchors; $schema is for editors.
            boolean ignored = context.isEmpty()
                    && section.equals(Place.ROOT)
                    && (Spelling.plain(field.name()).startsWith("x-")
                            || field.name().equals("$schema"));
            Place place = ignored ? null : locate(section, field.name(), field.origin());
            if (place != null) {
                add(place, field.value());
            }
        }
    }

    private @Nullable Place locate(Place section, String key, SourceLocation origin) {
        try {
            return table.locate(section, key);
        } catch (BadPlanException e) {
            problems.add(origin, (context.isEmpty() ? "" : context + ": ") + e.getMessage());
            return null;
        }
    }

    private void put(String name, Entry entry, SourceLocation origin) {
        Entry earlier = entries.putIfAbsent(name, entry);
        if (earlier != null) {
            problems.add(
                    origin,
                    ProblemList.repeated(
                            name,
                            earlier instanceof Leaf leaf ? leaf.node().origin() : ((Combinations) earlier).origin()));
        }
    }
}

package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.ResourceKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.RawEntries;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the values of a plan's entries, and expands those that are lists into every combination. */
final class AxisExpander {
    private static final int MAX_CELLS = 50_000;
    private static final long MAX_SETTINGS = 5_000_000;

    private final ParseContext context;
    private final Map<String, SourceLocation> axes = new LinkedHashMap<>();

    AxisExpander(ParseContext context) {
        this.context = context;
    }

    /** The keys that were found to vary, in the plan's order, with where each was written. */
    Map<String, SourceLocation> found() {
        return axes;
    }

    /** The settings of each cell; the first axis changes slowest. Never empty. */
    List<Settings> expand(Collection<RawEntries.Entry> entries, SourceLocation origin) {
        List<List<Settings>> choices = entries.stream()
                .map(entry -> entry instanceof RawEntries.Leaf leaf
                        ? values(leaf)
                        : combinations((RawEntries.Combinations) entry))
                .toList();
        double count = choices.stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
        refuseIfTooMany(count, choices.size(), origin);
        List<Settings> cells = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            Settings cell = new Settings();
            cell.setOrigin(origin);
            int stride = (int) count;
            for (List<Settings> choice : choices) {
                stride /= choice.size();
                cell.putAll(choice.get(index / stride % choice.size()));
            }
            cells.add(cell);
        }
        return cells;
    }

    private void refuseIfTooMany(double cells, int keys, SourceLocation origin) {
        if (cells > MAX_CELLS || cells * keys > MAX_SETTINGS) {
            String size = String.format(Locale.ROOT, "%.0f cells of %d settings", cells, keys);
            context.report(
                    axes.values().stream().findFirst().orElse(origin),
                    "the axes " + String.join(", ", axes.keySet()) + " give " + size + ", and the limits are "
                            + MAX_CELLS + " cells and " + MAX_SETTINGS
                            + " settings in all; shorten an axis, or split the plan");
            throw context.refusal();
        }
    }

    private List<Settings> values(RawEntries.Leaf leaf) {
        if (!leaf.key().takesAxis()
                || !(leaf.node() instanceof YamlNode.Sequence list)
                || leaf.key().type().isOneValue(list)) {
            return List.of(one(leaf, context.read(leaf.name(), leaf.key().type(), leaf.node())));
        }
        axes.putIfAbsent(leaf.name(), list.origin());
        String ambiguity = ambiguity(leaf.key(), list.items());
        if (ambiguity != null) {
            context.report(list.origin(), leaf.name() + ": " + ambiguity);
            return List.of(one(leaf, ParsedValue.invalid(list.origin())));
        }
        Map<String, Settings> values = new LinkedHashMap<>();
        for (YamlNode item : list.items()) {
            ParsedValue<?> value = context.read(leaf.name(), leaf.key().type(), item);
            if (values.putIfAbsent(value.text(), one(leaf, value)) != null && !value.isInvalid()) {
                context.report(
                        item.origin(),
                        leaf.name() + ": " + Spelling.quote(value.text())
                                + " is in the list twice; remove one, and use repetitions to measure again");
            }
        }
        return List.copyOf(values.values());
    }

    private List<Settings> combinations(RawEntries.Combinations list) {
        List<Settings> combinations = new ArrayList<>();
        Set<Map<String, String>> seen = new HashSet<>();
        AxisExpander inner = new AxisExpander(context);
        for (RawEntries item : list.items()) {
            // Each of these is one axis, not one per key, since cells without it have none of those keys.
            (Defaults.SUMMARIZED.stream().anyMatch(section -> section.name().equals(list.name()))
                            ? Stream.of(list.name())
                            : item.leaves().stream().map(RawEntries.Leaf::name))
                    .forEach(name -> axes.putIfAbsent(name, list.origin()));
            for (Settings combination : inner.expand(item.all(), list.origin())) {
                if (seen.add(withoutDefaults(combination)) || !item.isOverridden()) {
                    combinations.add(combination);
                }
            }
            refuseIfTooMany(combinations.size(), 1, list.origin());
        }
        return combinations;
    }

    private static Map<String, String> withoutDefaults(Settings combination) {
        Map<String, String> texts = new HashMap<>(combination.texts());
        texts.entrySet()
                .removeIf(set -> set.getValue().equals(Keys.PLAN.defaults().text(set.getKey())));
        return texts;
    }

    private static Settings one(RawEntries.Leaf leaf, ParsedValue<?> value) {
        Settings one = new Settings();
        one.put(leaf.name(), value);
        return one;
    }

    /** Why a list cannot be read as an axis, or null if it can. */
    private static @Nullable String ambiguity(Key<?> key, List<YamlNode> items) {
        if (items.isEmpty()) {
            return "an empty list gives no cells; give it a value, or remove it";
        }
        List<YamlNode.Scalar> plain = items.stream()
                .filter(YamlNode.Scalar.class::isInstance)
                .map(YamlNode.Scalar.class::cast)
                .filter(YamlNode.Scalar::plain)
                .toList();
        if (key.name().equals(ResourceKeys.CPUSET.name())
                && items.size() > 1
                && plain.size() == items.size()
                && plain.stream().allMatch(item -> item.text().matches("[0-9]+"))) {
            List<String> cpus = plain.stream().map(YamlNode.Scalar::text).toList();
            return cpus + " could be one set or " + cpus.size() + " cells; write '" + String.join(",", cpus)
                    + "' for one set, or ['" + String.join("', '", cpus) + "'] for an axis";
        }
        if (key.type().form() != ValueType.Form.SINGLE_WITH_COMMA) {
            return null;
        }
        boolean someSpaced = items.stream()
                .skip(1)
                .anyMatch(item -> item instanceof YamlNode.Scalar scalar && !scalar.afterBareComma());
        for (int i = 1; i < plain.size(); i++) {
            String left = plain.get(i - 1).text();
            String right = plain.get(i).text();
            if (plain.get(i).afterBareComma()
                    && left.matches("[0-9]+")
                    && right.matches("[0-9][^.]*")
                    && (someSpaced || left.equals("0") || right.matches("0[0-9].*"))) {
                return left + "," + right + " in a list could be one value or two; write one as '" + left + "," + right
                        + "' in quotes or with a decimal point, and two with a space after the comma";
            }
        }
        return null;
    }
}

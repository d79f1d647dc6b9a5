package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LabKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.VariableExpander;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a plan's {@code baseline}: one axis, by its full key or an ending of it, and one of that axis's values. */
final class BaselineSection {
    private static final String NOT_ONE_VALUE = "names one value of one axis; write it as {target.image: api:old}";

    private BaselineSection() {}

    /** Returns null if there is none, or it is invalid. */
    static @Nullable Baseline read(Settings plan, Set<String> axes, List<Settings> cells, ParseContext context) {
        Map<String, YamlNode> written = new LinkedHashMap<>(plan.map(Keys.BASELINE));
        written.keySet().removeIf(name -> Keys.BASELINE.named(name).name().equals(Keys.BASELINE_THRESHOLD.name()));
        if (written.isEmpty()) {
            if (plan.isWritten(Keys.BASELINE_THRESHOLD)) {
                context.report(
                        plan.origin(Keys.BASELINE_THRESHOLD),
                        "baseline names nothing to compare with; add a value of an axis, such as target.image: api:old");
            }
            return null;
        }
        String name = written.keySet().iterator().next();
        YamlNode node = requireNonNull(written.get(name));
        while (node instanceof YamlNode.Mapping nested && nested.fields().size() == 1) {
            name = KeyTable.join(name, nested.fields().get(0).name());
            node = nested.fields().get(0).value();
        }
        try {
            if (written.size() > 1 || node instanceof YamlNode.Mapping) {
                throw new BadPlanException(NOT_ONE_VALUE);
            }
            String axis = axis(name, axes);
            return cells.stream().anyMatch(cell -> cell.isInvalid(axis))
                    ? null
                    : new Baseline(axis, value(axis, node, cells, context), plan.find(Keys.BASELINE_THRESHOLD), null);
        } catch (BadPlanException e) {
            context.report(node.origin(), "baseline: " + context.explain(e, node));
            return null;
        }
    }

    private static String axis(String written, Set<String> axes) {
        String ending = "." + Spelling.fold(written);
        List<String> matches = axes.contains(written)
                ? List.of(written)
                : axes.stream()
                        .filter(axis -> ("." + Spelling.fold(axis)).endsWith(ending))
                        .toList();
        if (matches.isEmpty()
                && Stream.of(TargetKeys.COMPOSE, TargetKeys.MANIFESTS)
                        .anyMatch(files -> ("." + files.name()).endsWith(ending))) {
            throw new BadPlanException("the files in one list are one stack; to compare two, write " + written
                    + " as a list of lists, such as [[old.yaml], [new.yaml]]");
        }
        if (matches.size() != 1) {
            throw new BadPlanException(Spelling.quote(written) + " does not name one axis; "
                    + (axes.isEmpty()
                            ? "give that key a list of values, or remove the baseline"
                            : "choose from " + String.join(", ", axes)));
        }
        String axis = matches.get(0);
        if (axis.equals(TargetKeys.URL_CONTAINER.name()) || axis.equals(TargetKeys.URL_CGROUP.name())) {
            throw new BadPlanException(axis + " only chooses whose counters are read, so its cells measure the same "
                    + "service; compare values of target.url, or remove the baseline");
        }
        return axis;
    }

    private static String value(String axis, YamlNode written, List<Settings> cells, ParseContext context) {
        List<String> values =
                cells.stream().map(cell -> cell.text(axis)).distinct().toList();
        ValueType<?> type = LabKeys.type(cells.get(0), axis)
                .orElseGet(() -> requireNonNull(Keys.PLAN.find(axis)).type());
        if (written instanceof YamlNode.Sequence list && !type.isOneValue(list)) {
            throw new BadPlanException(NOT_ONE_VALUE);
        }
        String text = written instanceof YamlNode.Scalar scalar && values.contains(scalar.text())
                ? scalar.text()
                : type.reader().read(axis, written, context).text();
        if (values.contains(text)) {
            return text;
        }
        VariableExpander variables = context.variables();
        return values.stream()
                .filter(value -> variables.valueOf(value).equals(variables.valueOf(text)))
                .findFirst()
                .orElseThrow(() -> new BadPlanException(Spelling.quote(text) + " is not a value of " + axis
                        + "; choose from " + String.join(", ", values)));
    }
}

package dev.throttlelab.plan.parse.keys;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.schema.VariableExpander;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The type of {@code goals}. YAML reads an unquoted {@code checkout: p99 < 200ms} as a map, which means the same. */
final class GoalList {
    private static final ValueType<List<Goal>> TEXTS = new ValueType<>(
                    ValueType.Form.SINGLE,
                    ValueType.anyOf(List.of(ValueTypes.STRING, Map.of("type", "object"))),
                    GoalList::goal)
            .list();

    static final ValueType<List<Goal>> TYPE = new ValueType<>(
            TEXTS.form(),
            TEXTS.schema(),
            (name, node, context) -> TEXTS.reader()
                    .read(name, new YamlNode.Sequence(flatten("", node).toList(), node.origin()), context));

    private GoalList() {}

    /** A bound is a number, and is recorded. A request's name is free text. */
    private static ParsedValue<Goal> goal(String name, YamlNode node, ParseContext context) {
        Goal goal = GoalParser.parse(context.settingText(node).strip());
        if (goal.text().endsWith(")")) {
            throw new BadPlanException("the bound in brackets is measured by each run; remove it");
        }
        String written = ParseContext.scalar(node).text();
        String request = goal.request();
        if (request != null && VariableExpander.holdsVariable(written) && !written.contains(request)) {
            context.variables().addSecret(request, StringUtils.substringBeforeLast(written, ":"));
        }
        return ParsedValue.of(goal, ParseContext.shown(node, goal.text()), node);
    }

    private static Stream<YamlNode> flatten(String prefix, YamlNode node) {
        if (node instanceof YamlNode.Sequence list) {
            return list.items().stream().flatMap(item -> flatten(prefix, item));
        }
        if (node instanceof YamlNode.Mapping map) {
            return map.fields().stream().flatMap(field -> flatten(prefix + field.name() + ": ", field.value()));
        }
        return Stream.of(YamlNode.Scalar.of(prefix + ParseContext.scalar(node).text(), node.origin()));
    }
}

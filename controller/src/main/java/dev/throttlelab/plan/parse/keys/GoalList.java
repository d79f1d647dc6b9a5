package dev.throttlelab.plan.parse.keys;

import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The type of {@code goals}. YAML reads an unquoted {@code checkout: p99 < 200ms} as a map, which means the same. */
final class GoalList {
    private static final ValueType<List<Goal>> TEXTS = ValueType.<Goal>of(
                    ValueType.Form.SINGLE,
                    ValueType.anyOf(List.of(ValueTypes.STRING, Map.of("type", "object"))),
                    GoalParser::parse,
                    Goal::text)
            .list();

    static final ValueType<List<Goal>> TYPE = new ValueType<>(
            TEXTS.form(),
            TEXTS.schema(),
            (name, node, context) -> TEXTS.reader()
                    .read(name, new YamlNode.Sequence(flatten("", node).toList(), node.origin()), context));

    private GoalList() {}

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

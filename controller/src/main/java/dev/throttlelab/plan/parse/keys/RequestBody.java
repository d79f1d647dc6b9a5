package dev.throttlelab.plan.parse.keys;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a request sends: text, or in Base64 a file that is not text.
 *
 * @param isJson whether it was written as a map or list
 */
public record RequestBody(
        @Nullable SecretText text, @Nullable String binary, boolean isJson) {
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?");

    static final ValueType<RequestBody> WRITTEN = new ValueType<>(ValueType.Form.LIST, Map.of(), RequestBody::read);

    static final ValueType<RequestBody> FROM_FILE = ValueType.ofFile((path, file) -> file.exactText()
            .map(text -> new RequestBody(SecretText.plain(Placeholders.normalize(text)), null, false))
            .orElseGet(() -> new RequestBody(null, file.base64(), false)));

    private static ParsedValue<RequestBody> read(String name, YamlNode node, ParseContext context) {
        UnaryOperator<String> expand = text ->
                context.variables().expandSecret(Placeholders.normalize(text)).value();
        SecretText text = node instanceof YamlNode.Scalar scalar
                ? context.variables().expandSecret(Placeholders.normalize(scalar.text()))
                : new SecretText(
                        json(node, Placeholders::normalize, context).toString(),
                        json(node, expand, context).toString());
        return ParsedValue.of(new RequestBody(text, null, !(node instanceof YamlNode.Scalar)), text.shown(), node);
    }

    /** Converts a tree, with each key and string passed through {@code strings}. Numbers keep their spelling. */
    private static JsonNode json(YamlNode node, UnaryOperator<String> strings, ParseContext context) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (node instanceof YamlNode.Sequence list) {
            return nodes.arrayNode()
                    .addAll(list.items().stream()
                            .map(item -> json(item, strings, context))
                            .toList());
        }
        if (node instanceof YamlNode.Mapping map) {
            ObjectNode object = nodes.objectNode();
            for (YamlNode.Field field : context.problems().distinctFields(map, UnaryOperator.identity())) {
                object.set(strings.apply(field.name()), json(field.value(), strings, context));
            }
            return object;
        }
        YamlNode.Scalar scalar = (YamlNode.Scalar) node;
        if (scalar.isNull()) {
            return nodes.nullNode();
        }
        if (scalar.plain() && scalar.text().matches("(?i)true|false")) {
            return nodes.booleanNode(Boolean.parseBoolean(scalar.text()));
        }
        return scalar.plain() && JSON_NUMBER.matcher(scalar.text()).matches()
                ? nodes.rawValueNode(new RawValue(scalar.text()))
                : nodes.textNode(strings.apply(scalar.text()));
    }
}

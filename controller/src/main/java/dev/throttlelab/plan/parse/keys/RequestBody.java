package dev.throttlelab.plan.parse.keys;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.throttlelab.api.load.Placeholders;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a request sends: text, or the bytes of a file that has no placeholders.
 *
 * @param isJson whether it was written as a map or list
 * @param form the same as a form; null unless it is a map of single values or of lists of them
 */
@SuppressWarnings("ArrayRecordComponent") // A file is held once, however often it is used.
public record RequestBody(
        @Nullable SecretText text,
        byte @Nullable [] binary,
        boolean isJson,
        @Nullable SecretText form) {
    public static final RequestBody NONE = new RequestBody(null, null, false, null);

    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?");

    static final ValueType<RequestBody> WRITTEN = new ValueType<>(ValueType.Form.LIST, Map.of(), RequestBody::read);

    static final ValueType<RequestBody> FROM_FILE =
            new ValueType<>(ValueType.Form.SINGLE, ValueTypes.STRING, RequestBody::readFile);

    /** Any value, as JSON text. */
    static final ValueType<SecretText> JSON_VALUE =
            new ValueType<>(ValueType.Form.LIST, Map.of(), (name, node, context) -> {
                SecretText text = jsonText(node, context);
                return ParsedValue.of(text, text.shown(), node);
            });

    private static ParsedValue<RequestBody> read(String name, YamlNode node, ParseContext context) {
        SecretText text = node instanceof YamlNode.Scalar scalar
                ? context.variables().expandSecret(Placeholders.normalize(scalar.text()))
                : jsonText(node, context);
        return ParsedValue.of(
                new RequestBody(text, null, !(node instanceof YamlNode.Scalar), FormBody.of(node, context)),
                text.shown(),
                node);
    }

    private static ParsedValue<RequestBody> readFile(String name, YamlNode node, ParseContext context) {
        String path = context.text(node);
        InputFile file = context.file(path);
        String template =
                file.exactText().filter(Placeholders.PATTERN.asPredicate()).orElse(null);
        String label = file.label(ParseContext.shown(node, path));
        if (template == null) {
            return ParsedValue.of(new RequestBody(null, file.bytes(), false, null), label, node);
        }
        // Text takes several times the memory of its bytes, as a string and again as escaped JSON.
        context.countTowardsLimit(path, 3L * file.bytes().length);
        return ParsedValue.of(
                new RequestBody(SecretText.plain(Placeholders.normalize(template)), null, false, null), label, node);
    }

    private static SecretText jsonText(YamlNode node, ParseContext context) {
        UnaryOperator<String> expand = text ->
                context.variables().expandSecret(Placeholders.normalize(text)).value();
        return new SecretText(
                json(node, Placeholders::normalize, context).toString(),
                json(node, expand, context).toString());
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

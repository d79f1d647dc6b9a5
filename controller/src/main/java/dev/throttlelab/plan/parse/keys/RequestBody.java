package dev.throttlelab.plan.parse.keys;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a request sends: text, or in Base64 a file that is not text.
 *
 * @param isJson whether it was written as a map or list
 */
public record RequestBody(
        @Nullable SecretText text, @Nullable String binary, boolean isJson) {
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?");

    static final ValueType<RequestBody> WRITTEN =
            new ValueType<>(ValueType.Form.LIST, Map.of(), (name, node, reading) -> {
                SecretText text = node instanceof YamlNode.Scalar scalar
                        ? reading.variables().secret(Placeholders.tidy(scalar.text()))
                        : json(node, reading);
                return ParsedValue.of(
                        new RequestBody(text, null, !(node instanceof YamlNode.Scalar)), text.shown(), node);
            });

    static final ValueType<RequestBody> FROM_FILE =
            new ValueType<>(ValueType.Form.SINGLE, ValueTypes.STRING, (name, node, reading) -> {
                String path = reading.text(node);
                InputFile file = reading.file(path);
                RequestBody body = file.exactText()
                        .map(text -> new RequestBody(SecretText.plain(Placeholders.tidy(text)), null, false))
                        .orElseGet(() -> new RequestBody(null, file.base64(), false));
                return ParsedValue.of(body, file.label(path), node);
            });

    private static SecretText json(YamlNode node, ParseContext reading) {
        if (node instanceof YamlNode.Sequence list) {
            return join(list.items().stream().map(item -> json(item, reading)).toList(), "[", ",", "]");
        }
        if (node instanceof YamlNode.Mapping map) {
            List<SecretText> members = reading.problems().distinctFields(map, UnaryOperator.identity()).stream()
                    .map(field ->
                            join(List.of(string(field.name(), reading), json(field.value(), reading)), "", ":", ""))
                    .toList();
            return join(members, "{", ",", "}");
        }
        YamlNode.Scalar scalar = (YamlNode.Scalar) node;
        if (scalar.isNull()) {
            return SecretText.plain("null");
        }
        if (scalar.plain() && scalar.text().matches("(?i)true|false")) {
            return SecretText.plain(scalar.text().toLowerCase(Locale.ROOT));
        }
        return scalar.plain() && JSON_NUMBER.matcher(scalar.text()).matches()
                ? SecretText.plain(scalar.text())
                : string(scalar.text(), reading);
    }

    private static SecretText string(String written, ParseContext reading) {
        SecretText text = reading.variables().secret(Placeholders.tidy(written));
        SecretText escaped = new SecretText(escape(text.shown()), escape(text.value()));
        if (!text.value().equals(text.shown()) && !escaped.value().equals(text.value())) {
            reading.variables().hide(escaped.value(), escaped.shown());
        }
        return join(List.of(escaped), "\"", "", "\"");
    }

    private static String escape(String text) {
        return new String(JsonStringEncoder.getInstance().quoteAsString(text));
    }

    private static SecretText join(List<SecretText> parts, String open, String between, String close) {
        return new SecretText(
                parts.stream().map(SecretText::shown).collect(Collectors.joining(between, open, close)),
                parts.stream().map(SecretText::value).collect(Collectors.joining(between, open, close)));
    }
}

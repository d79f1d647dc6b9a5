package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.STRING;

import dev.throttlelab.api.load.Placeholders;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Reads where a capture finds its value. */
final class CaptureParser {
    private static final String PATTERN = "pattern";
    private static final String FORMS =
            "write a JSON pointer such as /token, a header's name, or {pattern: 'value=\"(.+?)\"'}";

    /** A header's name could be {@code $.token}, but that is meant as JSONPath. */
    private static final String POINTER_OR_HEADER = "/.*|(?!\\$?\\.)" + RequestValueTypes.TOKEN;

    static final ValueType<Capture> TYPE = new ValueType<>(
            ValueType.Form.LIST,
            ValueType.anyOf(List.of(
                    STRING,
                    Map.of("type", "object", "properties", Map.of(PATTERN, STRING), "additionalProperties", false))),
            (name, node, context) ->
                    node instanceof YamlNode.Mapping map ? pattern(map, context) : place(node, context));

    private CaptureParser() {}

    private static ParsedValue<Capture> place(YamlNode node, ParseContext context) {
        String text = context.text(node).strip();
        if (!text.matches(POINTER_OR_HEADER)) {
            throw new BadPlanException(Spelling.quote(text) + " is not allowed; " + FORMS);
        }
        return ParsedValue.of(Capture.of(withoutPlaceholders(text)), ParseContext.shown(node, text), node);
    }

    private static ParsedValue<Capture> pattern(YamlNode.Mapping map, ParseContext context) {
        if (map.fields().size() != 1
                || !Spelling.fold(map.fields().get(0).name()).equals(PATTERN)) {
            throw new BadPlanException("is not a place in a response; " + FORMS);
        }
        YamlNode node = map.fields().get(0).value();
        String text = withoutPlaceholders(context.text(node));
        int groups = compile(text).matcher("").groupCount();
        if (groups != 1) {
            throw new BadPlanException(
                    groups == 0
                            ? "the pattern has no group; put parentheses around the part to capture, as in value=\"(.+?)\""
                            : "the pattern has " + groups
                                    + " groups; keep the one to capture, and begin the others with (?:");
        }
        return ParsedValue.of(
                new Capture(Capture.Kind.PATTERN, text),
                "{" + PATTERN + "=" + ParseContext.shown(node, text) + "}",
                map);
    }

    private static Pattern compile(String text) {
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new BadPlanException("the pattern is not a regular expression (" + e.getDescription()
                    + "); put a backslash before any of ()[]{}*+? that stands for itself");
        }
    }

    private static String withoutPlaceholders(String text) {
        if (Placeholders.names(text).findAny().isPresent()) {
            throw new BadPlanException("a placeholder is not filled here; write the place as it is in every response");
        }
        return text;
    }
}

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Reads where a capture finds its value. */
final class CaptureParser {
    private static final String PATTERN = "pattern";
    private static final String HEADER = "header";
    private static final String FORMS =
            "write a JSON pointer such as /token, a header's name, or {pattern: 'value=\"(.+?)\"'}";

    /** A header's name could be {@code $.token}, but that is meant as JSONPath. */
    private static final String POINTER_OR_HEADER = "/.*|(?!\\$?\\.)" + RequestValueTypes.TOKEN;

    static final ValueType<Capture> TYPE = new ValueType<>(
            ValueType.Form.LIST,
            ValueType.anyOf(List.of(
                    STRING,
                    Map.of(
                            "type",
                            "object",
                            "properties",
                            Map.of(PATTERN, STRING, HEADER, STRING),
                            "additionalProperties",
                            false))),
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
        Map<String, YamlNode> fields = new HashMap<>();
        map.fields().forEach(field -> fields.put(Spelling.fold(field.name()), field.value()));
        YamlNode node = fields.get(PATTERN);
        YamlNode header = fields.get(HEADER);
        if (node == null || map.fields().size() != (header == null ? 1 : 2)) {
            throw new BadPlanException("is not a place in a response; " + FORMS + ", which may have a header: too");
        }
        String text = withoutPlaceholders(context.text(node));
        int groups = compile(text).matcher("").groupCount();
        if (groups != 1) {
            throw new BadPlanException(
                    groups == 0
                            ? "the pattern has no group; put parentheses around the part to capture, as in value=\"(.+?)\""
                            : "the pattern has " + groups
                                    + " groups; keep the one to capture, and begin the others with (?:");
        }
        String shown = PATTERN + "=" + ParseContext.shown(node, text);
        if (header == null) {
            return ParsedValue.of(new Capture(Capture.Kind.PATTERN, text), "{" + shown + "}", map);
        }
        String name = context.text(header).strip();
        if (!name.matches(RequestValueTypes.TOKEN)) {
            throw new BadPlanException("header takes a header's name, such as Location or Set-Cookie");
        }
        return ParsedValue.of(
                new Capture(Capture.Kind.HEADER, name, text),
                "{" + HEADER + "=" + ParseContext.shown(header, name) + ", " + shown + "}",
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

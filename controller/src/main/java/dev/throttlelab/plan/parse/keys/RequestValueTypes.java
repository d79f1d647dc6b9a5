package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.SCALAR;
import static dev.throttlelab.plan.parse.schema.ValueTypes.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.api.load.Placeholders;
import dev.throttlelab.api.protocol.LoadOrder.Values;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueType.Form;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.NumberParser;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The value types of the parts of an HTTP request. */
final class RequestValueTypes {
    static final String TOKEN = "[\\w!#$%&'*+.^`|~-]+";

    private static final Pattern TO_ENCODE =
            Pattern.compile(Placeholders.PATTERN.pattern() + "|%(?!\\p{XDigit}{2})|[^\\w%/?:@!$&'()*+,;=.~\\[\\]-]");
    private static final Pattern RANGE = Pattern.compile("([-+]?[0-9][0-9_,]*) *(?:\\.\\.\\.?) *([-+]?[0-9][0-9_,]*)");

    private static final HexFormat PERCENT_ENCODING =
            HexFormat.of().withPrefix("%").withUpperCase();
    private static final long RANGE_BOUND = 1_000_000_000_000_000_000L;

    static final ValueType<String> PATH = ValueType.ofText(STRING, RequestValueTypes::path);
    /** Also a path that begins with a placeholder, whose value then brings the slash. */
    static final ValueType<String> REQUEST_PATH =
            ValueType.ofText(STRING, text -> beginsWithPlaceholder(text) ? encoded(text) : path(text));

    static final ValueType<String> METHOD = ValueType.ofText(STRING, text -> text.toUpperCase(Locale.ROOT))
            .where(method -> method.matches(TOKEN) && !method.equals("CONNECT"), "a method such as GET or POST");
    static final ValueType<String> HTTP_VERSION = ValueType.ofWord(ValueTypes.NUMBER, RequestValueTypes::version);
    static final ValueType<String> HEADER_NAME = ValueTypes.matching(
                    TOKEN, "a header's name, such as Content-Type, with no spaces or colon")
            .where(
                    name -> !name.matches("(?i)content-length|transfer-encoding"),
                    "no such header, since the driver frames the body itself");

    static final ValueType<SecretText> HEADER_VALUE = new ValueType<>(Form.SINGLE, SCALAR, RequestValueTypes::header);

    static final ValueType<String> VARIABLE =
            ValueTypes.matching(Placeholders.NAME, "letters, digits, _ and -, starting with a letter");
    static final ValueType<String> POINTER =
            ValueTypes.matching("/.*", "a JSON pointer such as /status or /items/0/id");
    static final ValueType<SecretText> CONTAINED =
            ValueTypes.SECRET.where(text -> !text.value().isEmpty(), "the text to look for");

    private static final Map<String, Object> SOURCE_SCHEMA = Map.of(
            "type",
            "object",
            "properties",
            Map.of("file", STRING, "lines", STRING, "secret", STRING),
            "additionalProperties",
            false);

    static final ValueType<ValueSource> VALUES = new ValueType<>(
            Form.LIST,
            ValueType.anyOf(List.of(STRING, ValueType.arrayOf(SCALAR), SOURCE_SCHEMA)),
            RequestValueTypes::values);

    private RequestValueTypes() {}

    /** Percent-encodes a path, except for its placeholders and what is already encoded. */
    static String path(String written) {
        if (!written.startsWith("/")) {
            throw new BadPlanException(
                    written.contains("://")
                            ? "takes a path, not a URL; write the part from the slash after the host"
                            : Spelling.quote(written) + " is not a path; start it with a slash");
        }
        return encoded(written);
    }

    private static boolean beginsWithPlaceholder(String text) {
        Matcher first = Placeholders.PATTERN.matcher(text);
        return first.lookingAt() && first.group(1) != null;
    }

    private static String encoded(String written) {
        return TO_ENCODE
                .matcher(written)
                .replaceAll(found -> found.group(1) != null
                        ? "{{$1}}"
                        : PERCENT_ENCODING.formatHex(
                                found.group().replace("{{{{", "{{").getBytes(UTF_8)));
    }

    private static String version(String text) {
        return switch (Spelling.fold(text).replaceFirst("^h(ttp/?)?", "").replace(',', '.')) {
            case "1.1" -> "1.1";
            case "2", "2.0", "2c" -> "2";
            default ->
                throw new BadPlanException(
                        Spelling.quote(text) + " is not a version that the driver supports; write 1.1 or 2");
        };
    }

    private static ParsedValue<SecretText> header(String name, YamlNode node, ParseContext context) {
        String written = ParseContext.scalar(node).text().strip();
        SecretText text = context.variables().expandSecret(Placeholders.normalize(written));
        if (!Placeholders.PATTERN.matcher(text.value()).replaceAll("").matches("[\\t -~]*")) {
            throw new BadPlanException(Spelling.quote(text.shown())
                    + " holds a line break or a character outside ASCII; remove or encode it");
        }
        return ParsedValue.of(text, text.shown(), node);
    }

    private static ParsedValue<ValueSource> values(String name, YamlNode node, ParseContext context) {
        if (node instanceof YamlNode.Sequence list) {
            List<String> choices =
                    list.items().stream().map(context::textOrEmpty).toList();
            if (choices.size() == 1 && RANGE.matcher(choices.get(0)).matches()) {
                throw new BadPlanException(
                        "in a list " + choices.get(0) + " would be sent as text; write a range without brackets");
            }
            return ParsedValue.of(
                    ValueSource.of(ValuesFile.nonEmpty(Values.of(choices.stream()))),
                    context.shownItems(list).toString(),
                    node);
        }
        if (node instanceof YamlNode.Mapping map) {
            String form =
                    map.fields().size() == 1 ? Spelling.fold(map.fields().get(0).name()) : "";
            if (form.equals("secret")) {
                SecretText secret = context.variables()
                        .expandSecret(
                                ParseContext.scalar(map.fields().get(0).value()).text());
                return ParsedValue.of(
                        ValueSource.of(Values.of(Stream.of(secret.value()))), "{secret=" + secret.shown() + "}", node);
            }
            if (!form.equals("file") && !form.equals("lines")) {
                throw new BadPlanException(
                        "is not a source of values; write a range such as 1..100, a list, or {file: ids.txt}");
            }
            return file(map.fields().get(0).value(), form.equals("lines"), node, context);
        }
        String text = context.text(node).strip();
        Matcher range = RANGE.matcher(Spelling.normalize(text));
        if (range.matches()) {
            long first = NumberParser.whole(range.group(1), -RANGE_BOUND, RANGE_BOUND);
            long last = NumberParser.whole(range.group(2), first, RANGE_BOUND);
            return ParsedValue.of(
                    ValueSource.of(Values.range(first, last)), ParseContext.shown(node, first + ".." + last), node);
        }
        if (!Files.exists(context.resolve(text))) {
            throw new BadPlanException("there is no file " + context.resolve(text)
                    + "; write a file's path, a range such as 1..100, or a list such as [a, b]");
        }
        return file(node, false, node, context);
    }

    private static ParsedValue<ValueSource> file(
            YamlNode name, boolean wholeLines, YamlNode node, ParseContext context) {
        String path = context.text(name).strip();
        ValuesFile values = new ValuesFile(path, context.file(path));
        return ParsedValue.of(
                wholeLines ? ValueSource.of(values.lines()) : values,
                values.file().label(ParseContext.shown(name, path)),
                node);
    }
}

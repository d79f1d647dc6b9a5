package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * What a key holds: how to read it, and how a JSON Schema describes it.
 *
 * @param schema of one value, without the list that makes an axis
 */
public record ValueType<T>(Form form, Map<String, Object> schema, ValueType.Reader<T> reader) {
    /** What a list means in this value's place. */
    public enum Form {
        /** One value, so a list is an axis. */
        SINGLE,
        /** The same, but the value may hold a comma, as {@code 0,5} does, so {@code [0,5]} is ambiguous. */
        SINGLE_WITH_COMMA,
        /** The value itself may be a list. */
        LIST,
        /** The same, and a list of lists is an axis. */
        LIST_OR_LISTS
    }

    /** Throws {@link BadPlanException} with the cause and the likely fix. */
    public interface Reader<T> {
        ParsedValue<T> read(String name, YamlNode node, ParseContext context);
    }

    static Map<String, Object> types(String... types) {
        return Map.of("type", types.length == 1 ? types[0] : List.of(types));
    }

    public static Map<String, Object> anyOf(List<Map<String, Object>> schemas) {
        return Map.of("anyOf", schemas);
    }

    public static Map<String, Object> arrayOf(Map<String, Object> item) {
        return Map.of("type", "array", "items", item);
    }

    /** A number or one of a fixed set of words. Settings record its value, even if a variable gave it. */
    public static <T> ValueType<T> of(
            Form form, Map<String, Object> schema, Function<String, T> parse, Function<T, String> print) {
        return new ValueType<>(form, schema, (name, node, context) -> {
            T value = parse.apply(context.settingText(node).strip());
            return ParsedValue.of(value, print.apply(value), node);
        });
    }

    /** Free text, made canonical by a function. Settings record it as written if it has a variable. */
    public static ValueType<String> ofText(Map<String, Object> schema, UnaryOperator<String> canonical) {
        return new ValueType<>(Form.SINGLE, schema, (name, node, context) -> {
            String text = canonical.apply(context.text(node).strip());
            return ParsedValue.of(text, ParseContext.shown(node, text), node);
        });
    }

    /** One of a fixed set of words, or a number that is kept as text. A function refuses all else. */
    public static ValueType<String> ofWord(Map<String, Object> schema, UnaryOperator<String> canonical) {
        return of(Form.SINGLE, schema, canonical, text -> text);
    }

    /** Reads text in which no variable is left to expand, such as a default. */
    public ParsedValue<T> parse(String text) {
        return reader.read(
                "",
                new YamlNode.Scalar(text, false, false, SourceLocation.DEFAULT),
                new ParseContext(Path.of(""), null));
    }

    /** Also takes a word that stands for no value; the first is canonical. */
    public ValueType<T> or(String... words) {
        return new ValueType<>(form, schema, (name, node, context) -> {
            boolean isWord =
                    Spelling.match(context.settingText(node), List.of(words)).isPresent();
            return isWord ? ParsedValue.of(null, words[0], node) : reader.read(name, node, context);
        });
    }

    /** Refuses the values that fail a test, with {@code fix} as what to write instead. */
    public ValueType<T> where(Predicate<T> allowed, String fix) {
        return new ValueType<>(form, schema, (name, node, context) -> {
            ParsedValue<T> value = reader.read(name, node, context);
            T typed = value.typed();
            if (typed != null && !allowed.test(typed)) {
                throw new BadPlanException(Spelling.quote(value.text()) + " is not allowed; write " + fix);
            }
            return value;
        });
    }

    /** For a list: several of them, in a list, are an axis. */
    public ValueType<T> orAxisOfLists() {
        return new ValueType<>(Form.LIST_OR_LISTS, schema, reader);
    }

    /** Whether a list that is written in this value's place is the value itself, and no axis. */
    public boolean isOneValue(YamlNode.Sequence list) {
        return form == Form.LIST
                || (form == Form.LIST_OR_LISTS && list.items().stream().noneMatch(YamlNode.Sequence.class::isInstance));
    }

    /** A list of these that is not an axis. A single item needs no brackets. */
    public ValueType<List<T>> list() {
        return new ValueType<>(Form.LIST, anyOf(List.of(schema, arrayOf(schema))), (name, node, context) -> {
            List<ParsedValue<T>> values = (node instanceof YamlNode.Sequence list ? list.items() : List.of(node))
                    .stream().map(item -> context.read(name, this, item)).toList();
            List<T> typed = values.stream()
                    .map(ParsedValue::typed)
                    .filter(Objects::nonNull)
                    .toList();
            String text = values.stream().map(ParsedValue::text).collect(Collectors.joining(", ", "[", "]"));
            return new ParsedValue<>(typed, text, node.origin(), values.stream().anyMatch(ParsedValue::isInvalid));
        });
    }
}

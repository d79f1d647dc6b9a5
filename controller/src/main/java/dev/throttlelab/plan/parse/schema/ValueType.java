package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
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
        /** The same, but the value may hold a comma, as {@code 0,5} does, so {@code [0,5]} is unclear. */
        SINGLE_WITH_COMMA,
        /** The value itself may be a list. */
        LIST
    }

    /** Throws {@link BadPlanException} with the cause and the likely fix. */
    public interface Reader<T> {
        ParsedValue<T> read(String name, YamlNode node, ParseContext reading);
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

    /** A single value that is read from its text. */
    public static <T> ValueType<T> of(
            Form form, Map<String, Object> schema, Function<String, T> parse, Function<T, String> print) {
        return new ValueType<>(form, schema, (name, node, reading) -> {
            T value = parse.apply(reading.text(node).strip());
            return ParsedValue.of(value, print.apply(value), node);
        });
    }

    /** Also takes a word that stands for no value; the first is canonical. */
    public ValueType<T> or(String... words) {
        return new ValueType<>(
                form,
                schema,
                (name, node, reading) ->
                        Spelling.among(reading.text(node), List.of(words)).isPresent()
                                ? ParsedValue.of(null, words[0], node)
                                : reader.read(name, node, reading));
    }

    /** Refuses the values that fail a test, saying what to write. */
    public ValueType<T> where(Predicate<T> allowed, String fix) {
        return new ValueType<>(form, schema, (name, node, reading) -> {
            ParsedValue<T> value = reader.read(name, node, reading);
            T typed = value.typed();
            if (typed != null && !allowed.test(typed)) {
                throw new BadPlanException(Spelling.quote(value.text()) + " is not allowed; write " + fix);
            }
            return value;
        });
    }

    /** A plain list of these, in which one alone needs no brackets. */
    public ValueType<List<T>> list() {
        return new ValueType<>(Form.LIST, anyOf(List.of(schema, arrayOf(schema))), (name, node, reading) -> {
            List<ParsedValue<T>> values = (node instanceof YamlNode.Sequence list ? list.items() : List.of(node))
                    .stream().map(item -> reading.read(name, this, item)).toList();
            return new ParsedValue<>(
                    values.stream()
                            .map(ParsedValue::typed)
                            .filter(Objects::nonNull)
                            .toList(),
                    values.stream().map(ParsedValue::text).collect(Collectors.joining(", ", "[", "]")),
                    node.origin(),
                    values.stream().anyMatch(ParsedValue::isBroken));
        });
    }
}

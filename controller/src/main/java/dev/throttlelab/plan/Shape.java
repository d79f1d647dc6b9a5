package dev.throttlelab.plan;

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
record Shape<T>(Form form, Map<String, Object> schema, Shape.Reader<T> reader) {
    /** What a list means in this value's place. */
    enum Form {
        /** One value, so a list is an axis. */
        SINGLE,
        /** The same, but the value may hold a comma, as {@code 0,5} does, so {@code [0,5]} is unclear. */
        SINGLE_WITH_COMMA,
        /** The value itself may be a list. */
        LIST
    }

    /** Throws {@link BadPlanException} with the cause and the likely fix. */
    interface Reader<T> {
        Value<T> read(String name, Node node, Reading reading);
    }

    static Map<String, Object> types(String... types) {
        return Map.of("type", types.length == 1 ? types[0] : List.of(types));
    }

    static Map<String, Object> anyOf(List<Map<String, Object>> schemas) {
        return Map.of("anyOf", schemas);
    }

    static Map<String, Object> arrayOf(Map<String, Object> item) {
        return Map.of("type", "array", "items", item);
    }

    /** A single value that is read from its text. */
    static <T> Shape<T> of(
            Form form, Map<String, Object> schema, Function<String, T> parse, Function<T, String> print) {
        return new Shape<>(form, schema, (name, node, reading) -> {
            T value = parse.apply(reading.text(node).strip());
            return Value.of(value, print.apply(value), node);
        });
    }

    /** Also takes a word that stands for no value; the first is canonical. */
    Shape<T> or(String... words) {
        return new Shape<>(
                form,
                schema,
                (name, node, reading) ->
                        Spelling.among(reading.text(node), List.of(words)).isPresent()
                                ? Value.of(null, words[0], node)
                                : reader.read(name, node, reading));
    }

    /** Refuses the values that fail a test, saying what to write. */
    Shape<T> where(Predicate<T> allowed, String fix) {
        return new Shape<>(form, schema, (name, node, reading) -> {
            Value<T> value = reader.read(name, node, reading);
            T typed = value.typed();
            if (typed != null && !allowed.test(typed)) {
                throw new BadPlanException(Problems.quote(value.text()) + " is not allowed; write " + fix);
            }
            return value;
        });
    }

    /** A plain list of these, in which one alone needs no brackets. */
    Shape<List<T>> list() {
        return new Shape<>(Form.LIST, anyOf(List.of(schema, arrayOf(schema))), (name, node, reading) -> {
            List<Value<T>> values = (node instanceof Node.Sequence list ? list.items() : List.of(node))
                    .stream().map(item -> reading.read(name, this, item)).toList();
            return new Value<>(
                    values.stream().map(Value::typed).filter(Objects::nonNull).toList(),
                    values.stream().map(Value::text).collect(Collectors.joining(", ", "[", "]")),
                    node.origin(),
                    values.stream().anyMatch(Value::isBroken));
        });
    }
}

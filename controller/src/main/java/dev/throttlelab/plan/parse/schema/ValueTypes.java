package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.ValueType.Form;
import dev.throttlelab.plan.parse.units.NumberParser;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.Range;

/** The types of simple values. */
public final class ValueTypes {
    public static final Map<String, Object> STRING = ValueType.types("string");
    public static final Map<String, Object> NUMBER = ValueType.types("number", "string");
    public static final Map<String, Object> SCALAR = ValueType.types("string", "number", "boolean");

    public static final ValueType<String> TEXT =
            ValueType.ofText(SCALAR, text -> text).where(text -> !text.isEmpty(), "some text");
    public static final ValueType<CpuLimit> CPUS =
            ValueType.of(Form.SINGLE_WITH_COMMA, NUMBER, Units::cpus, CpuLimit::toString);
    public static final ValueType<CpuSet> CPUSET = ValueType.of(
                    Form.SINGLE_WITH_COMMA, NUMBER, ValueTypes::cpuset, CpuSet::toString)
            .where(set -> set.size() > 0, "CPUs such as 0-1, or none");
    public static final ValueType<Double> RATE = ValueType.<Double>of(
                    Form.SINGLE_WITH_COMMA, NUMBER, Units::rate, Units::rate)
            .where(rate -> rate >= 1e-4 && rate <= 1e7, "a rate from 0.0001 to 10000000 per second");
    public static final ValueType<Double> SHARE = ValueType.of(Form.SINGLE, STRING, Units::share, Units::share);
    public static final ValueType<Double> DECIMAL = ValueType.of(
            Form.SINGLE,
            NUMBER,
            text -> NumberParser.decimal(text).doubleValue(),
            number -> NumberParser.print(BigDecimal.valueOf(number)));
    public static final ValueType<Boolean> FLAG =
            ValueType.of(Form.SINGLE, ValueType.types("boolean", "string"), ValueTypes::flag, String::valueOf);

    /** Text that is kept exactly, may be empty, and may hold secrets. */
    public static final ValueType<SecretText> SECRET = new ValueType<>(
            Form.SINGLE, ValueType.types("string", "number", "boolean", "null"), (name, node, context) -> {
                SecretText text = context.variables()
                        .expandSecret(ParseContext.scalar(node).text());
                return ParsedValue.of(text, text.shown(), node);
            });

    /** Left as written, for a later step that knows its type. */
    public static final ValueType<YamlNode> DEFERRED = new ValueType<>(
            Form.SINGLE,
            SCALAR,
            (name, node, context) ->
                    ParsedValue.of(node, node instanceof YamlNode.Scalar scalar ? scalar.text() : "", node));

    /** A command's words, with its variables expanded and as they were written. */
    public record Words(List<String> value, List<String> written) {}

    /** A list of words, or one string that is split as a shell would. */
    public static final ValueType<Words> COMMAND = new ValueType<>(
            Form.LIST, ValueType.anyOf(List.of(STRING, ValueType.arrayOf(SCALAR))), (name, node, context) -> {
                List<String> words = node instanceof YamlNode.Sequence list
                        ? list.items().stream().map(context::textOrEmpty).toList()
                        : ShellWords.split(context.text(node));
                if (words.isEmpty()) {
                    throw new BadPlanException("is empty; write the program and its arguments");
                }
                if (node instanceof YamlNode.Sequence list) {
                    List<String> written = context.shownItems(list);
                    return ParsedValue.of(new Words(words, written), ShellWords.join(written), node);
                }
                String shown = ParseContext.shown(node, ShellWords.join(words));
                return ParsedValue.of(new Words(words, ShellWords.splitWritten(shown)), shown, node);
            });

    private ValueTypes() {}

    public static ValueType<Integer> integer(int min, int max) {
        Map<String, Object> schema = Map.of("type", List.of("integer", "string"), "minimum", min, "maximum", max);
        return ValueType.of(Form.SINGLE, schema, text -> (int) NumberParser.whole(text, min, max), String::valueOf);
    }

    public static ValueType<Long> whole(long min, long max) {
        Map<String, Object> schema = ValueType.types("integer", "string");
        return ValueType.of(Form.SINGLE, schema, text -> NumberParser.whole(text, min, max), String::valueOf);
    }

    public static ValueType<Duration> duration(String min, String max) {
        return duration(Units.duration(min), Units.duration(max));
    }

    public static ValueType<Duration> duration(Duration min, Duration max) {
        Map<String, Object> schema = Map.of("type", List.of("string", "integer"), "maximum", 0);
        String range = "a duration from " + Units.duration(min) + " to " + Units.duration(max);
        return ValueType.<Duration>of(Form.SINGLE_WITH_COMMA, schema, Units::duration, Units::duration)
                .where(Range.of(min, max)::contains, range);
    }

    public static ValueType<Long> size(long min, long max) {
        String range = "a size, with its unit, from " + Units.size(min) + " to " + Units.size(max);
        return ValueType.<Long>of(Form.SINGLE_WITH_COMMA, NUMBER, Units::size, Units::size)
                .where(Range.of(min, max)::contains, range);
    }

    public static ValueType<String> matching(String regex, String fix) {
        return TEXT.where(Pattern.compile(regex).asMatchPredicate(), fix);
    }

    public static ValueType<String> choice(List<String> words) {
        return ValueType.ofWord(choiceSchema(words), text -> choose(text, words));
    }

    public static <E extends Enum<E>> ValueType<E> choice(Class<E> type) {
        List<E> constants = List.of(type.getEnumConstants());
        List<String> words = constants.stream()
                .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        return ValueType.of(
                Form.SINGLE,
                choiceSchema(words),
                text -> constants.get(words.indexOf(choose(text, words))),
                constant -> words.get(constants.indexOf(constant)));
    }

    /** A map with keys of its own, none of which is an axis. */
    public static ValueType<Settings> fields(KeyTable table) {
        return new ValueType<>(Form.LIST, JsonSchemaWriter.of(table), (name, node, context) -> {
            if (!(node instanceof YamlNode.Mapping)) {
                throw new BadPlanException(
                        "each entry is a map; write it with the keys " + String.join(", ", table.children("")));
            }
            Settings settings = new Settings();
            for (RawEntries.Leaf leaf :
                    RawEntries.of(table, name, node, context.problems()).leaves()) {
                settings.put(
                        leaf.name(),
                        context.read(name + "." + leaf.name(), leaf.key().type(), leaf.node()));
            }
            settings.fillFrom(table.defaults(), any -> true);
            settings.setOrigin(node.origin());
            return ParsedValue.of(settings, new TreeMap<>(settings.texts()).toString(), node);
        });
    }

    public static String choose(String text, List<String> words) {
        return Spelling.match(text, words)
                .orElseThrow(() ->
                        new BadPlanException(Spelling.quote(text) + " is not known; " + Spelling.suggest(text, words)));
    }

    private static Map<String, Object> choiceSchema(List<String> words) {
        return ValueType.anyOf(List.of(Map.of("enum", words), Map.of("type", "string", "pattern", "\\$\\{")));
    }

    private static boolean flag(String text) {
        return switch (Spelling.fold(text)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off", "none" -> false;
            default -> throw new BadPlanException(Spelling.quote(text) + " is neither on nor off; write true or false");
        };
    }

    private static CpuSet cpuset(String text) {
        try {
            return CpuSet.parse(Spelling.normalize(text));
        } catch (IllegalArgumentException e) {
            throw new BadPlanException(String.valueOf(e.getMessage()));
        }
    }
}

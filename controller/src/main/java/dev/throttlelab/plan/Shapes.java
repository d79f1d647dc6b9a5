package dev.throttlelab.plan;

import dev.throttlelab.agent.cgroup.CpuSet;
import dev.throttlelab.plan.Shape.Form;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The shapes of simple values. */
final class Shapes {
    static final Map<String, Object> STRING = Shape.types("string");
    static final Map<String, Object> NUMBER = Shape.types("number", "string");
    static final Map<String, Object> SCALAR = Shape.types("string", "number", "boolean");

    static final Shape<String> TEXT = Shape.<String>of(Form.SINGLE, SCALAR, text -> text, text -> text)
            .where(text -> !text.isEmpty(), "some text");
    static final Shape<CpuLimit> CPUS = Shape.of(Form.SINGLE_WITH_COMMA, NUMBER, Units::cpus, CpuLimit::toString);
    static final Shape<CpuSet> CPUSET = Shape.of(Form.SINGLE_WITH_COMMA, NUMBER, Shapes::cpuset, CpuSet::toString)
            .where(set -> set.size() > 0, "CPUs such as 0-1, or none");
    static final Shape<Double> RATE = Shape.<Double>of(Form.SINGLE_WITH_COMMA, NUMBER, Units::rate, Units::rate)
            .where(rate -> rate >= 1e-4 && rate <= 1e7, "a rate from 0.0001 to 10000000 a second");
    static final Shape<Double> SHARE = Shape.of(Form.SINGLE, STRING, Units::share, Units::share);
    static final Shape<Double> DECIMAL = Shape.of(
            Form.SINGLE,
            NUMBER,
            text -> Numbers.decimal(text).doubleValue(),
            number -> Numbers.print(BigDecimal.valueOf(number)));
    static final Shape<Goal> GOAL = Shape.of(Form.SINGLE, STRING, Goals::parse, Goal::text);
    static final Shape<Boolean> FLAG =
            Shape.of(Form.SINGLE, Shape.types("boolean", "string"), Shapes::flag, String::valueOf);

    /** Text that is kept exactly, may be empty, and may hold secrets. */
    static final Shape<Text> SECRET =
            new Shape<>(Form.SINGLE, Shape.types("string", "number", "boolean", "null"), (name, node, reading) -> {
                Text text = reading.variables().secret(Reading.scalar(node).text());
                return Value.of(text, text.shown(), node);
            });

    /** Left as written, for a later step that knows what it must be. */
    static final Shape<Node> LATER = new Shape<>(
            Form.SINGLE,
            SCALAR,
            (name, node, reading) -> Value.of(node, node instanceof Node.Scalar scalar ? scalar.text() : "", node));

    private Shapes() {}

    static Shape<Integer> integer(int min, int max) {
        return Shape.of(
                Form.SINGLE, wholeSchema(min, max), text -> (int) Numbers.whole(text, min, max), String::valueOf);
    }

    static Shape<Long> whole(long min, long max) {
        return Shape.of(
                Form.SINGLE, Shape.types("integer", "string"), text -> Numbers.whole(text, min, max), String::valueOf);
    }

    static Shape<Duration> duration(String min, String max) {
        return duration(Units.duration(min), Units.duration(max));
    }

    static Shape<Duration> duration(Duration min, Duration max) {
        return Shape.<Duration>of(
                        Form.SINGLE_WITH_COMMA,
                        Map.of("type", List.of("string", "integer"), "maximum", 0),
                        Units::duration,
                        Units::duration)
                .where(
                        time -> time.compareTo(min) >= 0 && time.compareTo(max) <= 0,
                        "a duration from " + Units.duration(min) + " to " + Units.duration(max));
    }

    static Shape<Long> size(long min, long max) {
        return Shape.<Long>of(Form.SINGLE_WITH_COMMA, NUMBER, Units::size, Units::size)
                .where(
                        bytes -> bytes >= min && bytes <= max,
                        "a size, with its unit, from " + Units.size(min) + " to " + Units.size(max));
    }

    static Shape<String> matching(String regex, String fix) {
        return TEXT.where(Pattern.compile(regex).asMatchPredicate(), fix);
    }

    static Shape<String> choice(List<String> words) {
        return Shape.of(Form.SINGLE, choiceSchema(words), text -> choose(text, words), word -> word);
    }

    static <E extends Enum<E>> Shape<E> choice(Class<E> type) {
        List<E> constants = List.of(type.getEnumConstants());
        List<String> words = constants.stream()
                .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        return Shape.of(
                Form.SINGLE,
                choiceSchema(words),
                text -> constants.get(words.indexOf(choose(text, words))),
                constant -> words.get(constants.indexOf(constant)));
    }

    /** A map with keys of its own, none of which is an axis. */
    static Shape<Settings> fields(KeyTable table) {
        return new Shape<>(Form.LIST, Schema.of(table), (name, node, reading) -> {
            if (!(node instanceof Node.Mapping)) {
                throw new BadPlanException(
                        "each entry is a map; write it with the keys " + String.join(", ", table.children("")));
            }
            Settings settings = new Settings();
            for (Entries.Leaf leaf :
                    Entries.of(table, name, node, reading.problems()).leaves()) {
                settings.put(
                        leaf.name(),
                        reading.read(name + "." + leaf.name(), leaf.key().shape(), leaf.node()));
            }
            settings.fillFrom(table.defaults(), any -> true);
            settings.setOrigin(node.origin());
            return Value.of(settings, new TreeMap<>(settings.texts()).toString(), node);
        });
    }

    static String choose(String text, List<String> words) {
        return Spelling.among(text, words)
                .orElseThrow(() ->
                        new BadPlanException(Problems.quote(text) + " is not known; " + Spelling.advice(text, words)));
    }

    private static Map<String, Object> wholeSchema(int min, int max) {
        return Map.of("type", List.of("integer", "string"), "minimum", min, "maximum", max);
    }

    private static Map<String, Object> choiceSchema(List<String> words) {
        return Shape.anyOf(List.of(Map.of("enum", words), Map.of("type", "string", "pattern", "\\$\\{")));
    }

    private static boolean flag(String text) {
        return switch (Spelling.fold(text)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off", "none" -> false;
            default -> throw new BadPlanException(Problems.quote(text) + " is neither on nor off; write true or false");
        };
    }

    private static CpuSet cpuset(String text) {
        try {
            return CpuSet.parse(Spelling.plain(text));
        } catch (IllegalArgumentException e) {
            throw new BadPlanException(String.valueOf(e.getMessage()));
        }
    }
}

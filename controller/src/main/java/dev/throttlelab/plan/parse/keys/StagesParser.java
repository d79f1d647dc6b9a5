package dev.throttlelab.plan.parse.keys;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.Stage;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import dev.throttlelab.plan.parse.yaml.YamlReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@code load.stages}. Its canonical text is the list as YAML. */
final class StagesParser {
    /** Each stage has a histogram in every driver, and a row in the report. */
    private static final int MAX_STAGES = 200;

    private static final Duration MAX_DURATION = Duration.ofHours(24);

    private static final ValueType<Double> RATE_OR_ZERO = ValueType.<Double>of(
                    ValueType.Form.SINGLE, ValueTypes.NUMBER, Units::rate, Units::rate)
            .where(
                    rate -> rate == 0 || (rate >= 1e-4 && rate <= 1e7),
                    "0, or a rate from 0.0001 to 10000000 per second");

    private static final KeyTable TABLE = new KeyTable();
    private static final Key<Double> RATE =
            TABLE.scope().key("rate", RATE_OR_ZERO).help("The rate to hold, in requests per second.");
    private static final Key<Double> TO =
            TABLE.scope().key("to", RATE_OR_ZERO).help("The rate to ramp to, from the rate before or else from rate.");
    private static final Key<Duration> FOR =
            TABLE.scope().key("for", ValueTypes.duration("100ms", "24h")).help("How long the stage lasts.");
    private static final ValueType<List<Settings>> ENTRIES =
            ValueTypes.fields(TABLE).list();

    static final ValueType<List<Stage>> TYPE =
            new ValueType<>(ValueType.Form.LIST, ENTRIES.schema(), StagesParser::read);

    private StagesParser() {}

    private static ParsedValue<List<Stage>> read(String name, YamlNode node, ParseContext context) {
        YamlNode list = node instanceof YamlNode.Scalar
                        && context.settingText(node).startsWith("[")
                ? YamlReader.ofArgument(context.settingText(node), node.origin().source(), context.problems())
                : node;
        ParsedValue<List<Settings>> entries = ENTRIES.reader().read(name, list, context);
        boolean invalid = entries.isInvalid();
        List<Stage> stages = new ArrayList<>();
        StringJoiner text = new StringJoiner(", ", "[", "]");
        double rate = 0;
        for (Settings entry : requireNonNull(entries.typed())) {
            if (!isComplete(name, entry, context)) {
                invalid = true;
                continue;
            }
            double from = entry.isWritten(RATE) ? entry.get(RATE) : rate;
            rate = entry.isWritten(TO) ? entry.get(TO) : from;
            stages.add(new Stage(from, rate, entry.get(FOR).toNanos()));
            text.add(Stream.of(RATE, TO, FOR)
                    .filter(entry::isWritten)
                    .map(key -> key.name() + ": " + entry.text(key.name()))
                    .collect(Collectors.joining(", ", "{", "}")));
        }
        if (invalid) {
            return ParsedValue.invalid(node.origin());
        }
        check(stages);
        return ParsedValue.of(List.copyOf(stages), text.toString(), node);
    }

    private static boolean isComplete(String name, Settings entry, ParseContext context) {
        if (!entry.isWritten(FOR) || !(entry.isWritten(RATE) || entry.isWritten(TO))) {
            context.report(
                    entry.origin(),
                    name + ": a stage needs a rate and a length; write {rate: 50, for: 20s} to hold a rate, or"
                            + " {to: 200, for: 30s} to ramp to one");
            return false;
        }
        return Stream.of(RATE, TO, FOR).noneMatch(entry::isInvalid);
    }

    private static void check(List<Stage> stages) {
        if (stages.size() > MAX_STAGES) {
            throw new BadPlanException(
                    "has " + stages.size() + " stages, and the limit is " + MAX_STAGES + "; join steps into ramps");
        }
        if (stages.stream().allMatch(stage -> stage.peakRate() == 0)) {
            throw new BadPlanException("sends nothing; give a stage with a rate above 0, such as {rate: 50, for: 20s}");
        }
        Duration total =
                Duration.ofNanos(stages.stream().mapToLong(Stage::durationNanos).sum());
        if (total.compareTo(MAX_DURATION) > 0) {
            throw new BadPlanException("lasts " + Units.duration(total) + ", and the limit is "
                    + Units.duration(MAX_DURATION) + "; shorten the stages");
        }
    }
}
